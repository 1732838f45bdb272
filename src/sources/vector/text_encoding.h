#pragma once

#include <string>

namespace talus {

/// Leaves UTF-8 as it is, and reads anything else as Windows-1252. True if it changed the text.
bool force_utf8(std::string& text);

}  // namespace talus
