#pragma once

#include <memory>

#include "world/earthworks/ground_work.h"
#include "world/solids/prisms.h"

namespace talus {

/// All that is done to the ground, pass over pass. Safe to use from several threads.
struct ShapedGround {
  std::vector<std::shared_ptr<const GroundWork>> passes;
  /// Ground that stands in these becomes a hole.
  Prisms bores;

  /// Changes when what `apply` does inside the box does.
  [[nodiscard]] uint64_t fingerprint(const Box2& box) const;

  /// Returns nothing, or 1 for each sample that becomes a hole. Those on the window's rim may be
  /// missed.
  [[nodiscard]] Grid<uint8_t> apply(const SampleWindow& window, Grid<float>& heights) const;
  /// What becomes of the ground at one point. Nothing if that lies under water or on a pad.
  [[nodiscard]] std::optional<double> free_height(glm::dvec2 point, double ground) const;
};

}  // namespace talus
