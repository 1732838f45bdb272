#pragma once

#include <fmt/core.h>

#include <utility>

#include "talus/core/error.h"

namespace talus {

/// Throws an Error with a formatted message: "FILE: what was found. What to do."
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace talus
