#pragma once

#include <optional>

#include "runtime/heightfield/heightfield.h"

namespace talus {

/// Where a stretch meets a heightfield.
struct HeightfieldHit {
  double t = 0;
  /// A grid position.
  glm::dvec2 position{0};
  /// The triangle's rise for each quad east and north.
  glm::dvec2 rise{0};
};

[[nodiscard]] std::optional<HeightfieldHit> hit_heightfield(const GroundSnapshot& ground,
                                                            const Stretch& stretch);
/// This reads the paint, which finding the hit does not.
[[nodiscard]] HitFace face_of(const GroundSnapshot& ground, const HeightfieldHit& hit);

}  // namespace talus
