#pragma once

#include "viewer/scene/scene.h"

namespace talus::viewer {

/// A camera that shows the scene well: across a valley to the summit where there are mountains,
/// and otherwise from the air, over the part with the most detail.
[[nodiscard]] CameraPose default_camera(const Scene& scene);

/// A place on the ground near `point`, for where it lies in a hole or beyond the edge.
[[nodiscard]] std::optional<glm::dvec3> ground_near(const Scene& scene, glm::dvec2 point);

}  // namespace talus::viewer
