#pragma once

#include <functional>
#include <vector>

#include "viewer/draw/renderer.h"
#include "viewer/gl/context.h"

namespace talus::testing {

/// A heightfield of `side` samples each way, 1 m apart.
[[nodiscard]] Terrain terrain_of(int side, const std::function<double(double, double)>& height);

/// Steep hills from 0 to 60 m, rough down to single samples.
[[nodiscard]] Terrain rough_hills(int side);

/// A renderer in a context of its own, and a shot to change between pictures.
struct Studio {
  explicit Studio(std::vector<Terrain> terrains, const ViewerOptions& options);

  [[nodiscard]] viewer::Image take(const CameraPose& pose);
  /// The way from the eye through the centre of a pixel of the last picture.
  [[nodiscard]] glm::dvec3 ray(int x, int y) const;

  viewer::gl::HeadlessContext context;
  Summary summary;
  viewer::Scene scene;
  viewer::Shot shot;
  viewer::Renderer renderer;
};

/// The mean difference of two pictures' channels, from 0 to 255.
[[nodiscard]] double mean_difference(const viewer::Image& a, const viewer::Image& b);

}  // namespace talus::testing
