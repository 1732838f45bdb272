#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "talus/core/camera_pose.h"

namespace talus {

/// Reads a CSV file with one camera a row: eye x, y, z, then look x, y, z. A header is optional.
/// Throws an Error that names the file and the line.
[[nodiscard]] std::vector<CameraPose> read_camera_path(const std::filesystem::path& file);

/// The same, from the file's bytes. `name` is for messages.
[[nodiscard]] std::vector<CameraPose> parse_camera_path(std::string_view text,
                                                        const std::string& name);

}  // namespace talus
