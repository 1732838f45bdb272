#pragma once

#include <string>

namespace talus {

/// Throws an Error that says why GDAL could not open or read `path` as `wanted`, as in "a raster".
/// `cause` is GDAL's own message, and `name` is the file's name for the user.
[[noreturn]] void fail_unreadable(const std::string& path, const std::string& name,
                                  const std::string& wanted, const std::string& cause);

}  // namespace talus
