#pragma once

#include <string>

/// Shared libraries that talus can do without.
namespace talus::platform {

/// Loads a library for good, by its path, or by its file name from the system's folders. Null if
/// that fails.
[[nodiscard]] void* load_library(const std::string& name);

/// Null if the library has no such symbol.
[[nodiscard]] void* find_symbol(void* library, const char* name);

}  // namespace talus::platform
