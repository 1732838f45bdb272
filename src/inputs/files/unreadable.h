#pragma once

#include <string>
#include <string_view>

namespace talus {

/// Throws an Error that says why GDAL could not open or read `path` as `wanted`, as in "a raster"
/// or "vector data": what its server answered, or what the file seems to be and what to do. `cause`
/// is GDAL's own message, and `name` is the file's name for the user.
[[noreturn]] void fail_unreadable(const std::string& path, const std::string& name,
                                  const std::string& wanted, const std::string& cause);

/// As `fail_unreadable`, for ground that GDAL was to read as surfaces.
[[noreturn]] void fail_unreadable_mesh(const std::string& path, const std::string& cause);

/// Throws an Error if the file at `path`, which has a mesh's name, starts as something else does.
void check_is_no_other_kind(const std::string& path, std::string_view bytes);

/// Throws an Error that says why no files were found in the zip or tar file at `path`.
[[noreturn]] void fail_unreadable_pack(const std::string& path, const std::string& name);

/// Throws an Error that says why nothing was found at `url`.
[[noreturn]] void fail_unreachable(const std::string& url);

}  // namespace talus
