#pragma once

#include "world/earthworks/ground_work.h"

namespace talus {

/// Carves the beds of water and raises its banks, so that the ground crosses the surface at the
/// mapped shore.
class WaterBeds final : public GroundWork {
 public:
  /// Every height is that of the water's surface.
  struct Plan {
    std::vector<Strip> rivers;
    /// Areas of water, and their outlines.
    std::vector<GroundFace> faces;
    std::vector<Strip> shores;
    /// Land on these that lies lower is filled up to a bank's height over them.
    std::vector<Strip> aprons;
  };

  explicit WaterBeds(Plan plan);

  void apply(GroundPatch& patch) const override;
  [[nodiscard]] uint64_t fingerprint(const Box2& box, uint64_t seed) const override;

 private:
  PlacedItems<Strip> rivers_;
  PlacedItems<GroundFace> faces_;
  PlacedItems<Strip> shores_;
  PlacedItems<Strip> aprons_;
};

}  // namespace talus
