#pragma once

#include <span>

#include "talus/core/camera_pose.h"

namespace talus::viewer {

inline constexpr int max_frames = 99999;

/// The pose a `share` from 0 to 1 of the way along a Catmull-Rom curve through `path`.
[[nodiscard]] CameraPose pose_along(std::span<const CameraPose> path, double share);

}  // namespace talus::viewer
