#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "talus/viewer/viewer_options.h"

namespace talus::viewer {

inline constexpr int max_frames = 99999;

/// The text of a path file. `name` is for messages.
[[nodiscard]] std::vector<CameraPose> parse_camera_path(std::string_view text,
                                                        std::string_view name);

/// The pose a `share` from 0 to 1 of the way along a Catmull-Rom curve through `path`.
[[nodiscard]] CameraPose pose_along(std::span<const CameraPose> path, double share);

}  // namespace talus::viewer
