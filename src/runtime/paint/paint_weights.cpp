#include "talus/runtime/paint_weights.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

/// Answers for one point after another, from the ground as it was when this was made.
class WeightReader {
 public:
  explicit WeightReader(const Terrain& terrain)
      : terrain_(terrain), field_(terrain.data().heightfield.get()) {
    if (field_ != nullptr) reader_.emplace(*field_);
  }

  /// Returns whether there is ground.
  bool read(glm::dvec2 point, std::span<float> weights) {
    std::ranges::fill(weights, 0.0F);
    if (field_ == nullptr) {
      const std::optional<GroundPoint> ground = terrain_.ground(point);
      if (ground && ground->material >= 0) weights[ground->material] = 1;
      return ground.has_value();
    }
    const glm::dvec2 position = field_->to_grid(terrain_.placement().to_own({point, 0}));
    if (std::isnan(reader_->height_at(position))) return false;
    if (!weights.empty()) blend(position, weights);
    return true;
  }

 private:
  void blend(glm::dvec2 position, std::span<float> weights) const {
    const glm::ivec2 quad = glm::min(glm::ivec2(position), field_->quads() - 1);
    const glm::dvec2 within = glm::clamp(position - glm::dvec2(quad), 0.0, 1.0);
    const size_t layers = std::min<size_t>(weights.size(), max_splat_layers);
    std::array<double, max_splat_layers> sums{};
    for (int corner = 0; corner < 4; ++corner) {
      const glm::ivec2 offset(corner & 1, corner >> 1);
      const glm::dvec2 share = 1.0 - glm::abs(glm::dvec2(offset) - within);
      const auto painted = reader_->ground().weights(quad + offset);
      for (size_t i = 0; i < layers; ++i) sums[i] += share.x * share.y * painted[i];
    }
    for (size_t i = 0; i < layers; ++i) weights[i] = static_cast<float>(sums[i] / 255);
  }

  const Terrain& terrain_;
  const Heightfield* field_;
  std::optional<SampleReader> reader_;
};

}  // namespace

std::vector<float> paint_weights(const Terrain& terrain, glm::dvec2 point) {
  std::vector<float> weights(terrain.materials().size());
  if (!WeightReader(terrain).read(point, weights)) weights.clear();
  return weights;
}

void paint_weights(const Terrain& terrain, std::span<const glm::dvec2> points,
                   std::span<float> weights) {
  const size_t layers = terrain.materials().size();
  if (weights.size() != points.size() * layers) {
    fail("{} points with {} materials need {} weights, not {}.", points.size(), layers,
         points.size() * layers, weights.size());
  }
  if (weights.empty()) return;
  WeightReader reader(terrain);
  terrain.data().surface().group_by_tile(
      points, terrain.placement(), [&](std::span<const uint32_t> items) {
        for (const uint32_t i : items) {
          const std::span<float> own = weights.subspan(i * layers, layers);
          if (!reader.read(points[i], own)) std::ranges::fill(own, NAN);
        }
      });
}

}  // namespace talus
