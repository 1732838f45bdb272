#include "studio.h"

#include <cmath>
#include <random>

namespace talus::testing {

Terrain terrain_of(int side, const std::function<double(double, double)>& height) {
  Grid<float> heights(side, side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) heights(x, y) = static_cast<float>(height(x, y));
  }
  return Terrain::from_heights(heights.values(), {side, side});
}

Terrain rough_hills(int side) {
  std::minstd_rand random(side);
  return terrain_of(side, [&](double x, double y) {
    return 27 + 20 * std::sin(x / 41) * std::cos(y / 33) + 6 * std::sin(x / 7 + y / 11) +
           static_cast<double>(random() % 600) / 100;
  });
}

Studio::Studio(std::vector<Terrain> terrains, const ViewerOptions& options)
    : scene(std::move(terrains)),
      shot(viewer::first_shot(scene, options)),
      renderer(scene, options, viewer::Loading::blocking, summary) {}

viewer::Image Studio::take(const CameraPose& pose) {
  shot.camera = scene.camera_at(pose);
  renderer.settle(shot);
  renderer.draw();
  return renderer.read_picture();
}

glm::dvec3 Studio::ray(int x, int y) const {
  const glm::dvec2 offset = glm::dvec2(x, y) + 0.5 - 0.5 * glm::dvec2(shot.size);
  return scene.axes_of(shot.camera) *
         glm::dvec3(offset.x, renderer.camera_view().focal_pixels, offset.y);
}

double mean_difference(const viewer::Image& a, const viewer::Image& b) {
  double sum = 0;
  for (size_t i = 0; i < a.values().size(); ++i) {
    for (int channel = 0; channel < 3; ++channel) {
      sum += std::abs(a.values()[i][channel] - b.values()[i][channel]);
    }
  }
  return sum / static_cast<double>(3 * a.values().size());
}

}  // namespace talus::testing
