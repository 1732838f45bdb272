#pragma once

#include <cpl_string.h>

#include <string>

#include "inputs/text/encoding.h"

namespace talus {

/// Leaves UTF-8 as it is, and reads anything else as Windows-1252. True if it changed the text.
inline bool force_utf8(std::string& text) {
  if (CPLIsUTF8(text.data(), static_cast<int>(text.size())) != 0) return false;
  text = as_utf8(text);
  return true;
}

}  // namespace talus
