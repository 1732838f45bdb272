#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace talus {

/// The file `name`, which may start with folders, in the folder of `mesh_path` or in the nearest of
/// `levels` folders above it. ASCII letter case is ignored, and the search is recorded. It never
/// leaves a zip or tar file, or asks a server.
[[nodiscard]] std::optional<std::string> find_near_mesh(const std::string& mesh_path,
                                                        std::string_view name, int levels = 0);

}  // namespace talus
