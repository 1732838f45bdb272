#pragma once

#include <optional>

#include "talus/runtime/view.h"
#include "viewer/scene/scene.h"

namespace talus::viewer {

/// All that one picture depends on.
struct Shot {
  Camera camera;
  DrawSettings settings;
  glm::ivec2 size{1};
  /// Samples along each side of a pixel: 1 or 2.
  int supersample = 1;
  /// Moves the waves, clouds and trees.
  double seconds = 0;
  /// If set, this view is used for selection and culling instead of the camera's.
  std::optional<View> frozen;
  /// If false, everything selected is drawn, in sight or not.
  bool cull = true;
};

/// The first shot that `options` ask for, with the sun and haze settled. Throws an Error for an
/// option out of range.
[[nodiscard]] Shot first_shot(const Scene& scene, const ViewerOptions& options);

/// Sets the camera and the sun in the form that their options take.
void describe_shot(const Scene& scene, const Shot& shot, Summary& summary);

}  // namespace talus::viewer
