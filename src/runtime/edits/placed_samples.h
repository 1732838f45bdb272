#pragma once

#include <cmath>

#include "core/fail.h"
#include "core/rounding.h"
#include "runtime/selection/placed_heightfield.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {

/// Between a terrain's samples and the world. It must not outlive the terrain.
class PlacedSamples {
 public:
  explicit PlacedSamples(const Terrain& terrain)
      : terrain_(terrain), words_(field().words()), grid_(heightfield_grid(terrain)) {}

  [[nodiscard]] const Heightfield& field() const { return *terrain_.data().heightfield; }
  [[nodiscard]] glm::dvec2 position(glm::ivec2 sample) const {
    return grid_.origin + grid_.spacing * glm::dvec2(sample);
  }
  /// Rounding does not put a sample on the box's edge outside it.
  [[nodiscard]] GridSpan samples_in(const Box2& area) const {
    if (area.empty()) return {};
    const glm::dvec2 quads = grid_.quads;
    const auto on_grid = [&](glm::dvec2 point, double slack) {
      return glm::clamp((point - grid_.origin) / grid_.spacing + slack, glm::dvec2(-1),
                        quads + 1.0);
    };
    return GridSpan{glm::ceil(on_grid(area.low, -Heightfield::edge_slack)),
                    glm::floor(on_grid(area.high, Heightfield::edge_slack))}
        .within(field().all_samples());
  }

  /// NaN for a hole.
  [[nodiscard]] double height(const EditedSample& sample) const {
    const Placement& placement = terrain_.placement();
    return sample.is_hole ? no_ground
                          : placement.offset.z + placement.scale.z * words_.metres(sample.now);
  }
  /// NaN cuts a hole. Throws Error for a height that the terrain cannot hold.
  void set_height(EditedSample& sample, double height) const {
    // The round trip through the world's coordinates must not move a sample that is left alone.
    if (height == this->height(sample)) return;
    sample.is_hole = std::isnan(height);
    if (sample.is_hole) return;
    const Placement& placement = terrain_.placement();
    const double steps = (height - placement.offset.z) / placement.scale.z / words_.step;
    const double limit = words_.most_steps();
    if (!(std::abs(steps) <= limit)) {
      fail("{}: an edit gives a height of {} m, and this terrain holds none beyond {:g} m.",
           terrain_.data().name, height, limit * words_.step);
    }
    sample.now =
        words_.are_floats ? HeightWords::of_float(static_cast<float>(steps)) : nearest_int(steps);
  }

  /// The number of layers. Throws an Error that says how to get some if there are none.
  [[nodiscard]] size_t need_paint() const {
    if (!field().is_painted() || terrain_.materials().empty()) {
      fail("{}: it has no paint to edit. {}", terrain_.data().name,
           terrain_.store() ? "Run `talus paint` first."
                            : "Give its layers to Terrain::from_heights.");
    }
    return terrain_.materials().size();
  }

 private:
  const Terrain& terrain_;
  HeightWords words_;
  PatchGrid grid_;
};

}  // namespace talus
