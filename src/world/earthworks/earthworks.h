#pragma once

#include "world/earthworks/ground_work.h"

namespace talus {

/// Levels the ground under roads or plots, and leads it back with side slopes.
class Earthworks final : public GroundWork {
 public:
  struct Plan {
    /// Where they overlap, the one whose edge is nearest counts.
    std::vector<Strip> strips;
    /// These count over the strips.
    std::vector<GroundFace> faces;
    /// The ground is cut down to these.
    std::vector<Strip> decks;
    /// The ground is filled up to these, which lie over tunnels.
    std::vector<Strip> covers;
    /// Whether later side slopes must leave the levelled ground alone.
    bool holds = false;
  };

  explicit Earthworks(Plan plan);

  void apply(GroundPatch& patch) const override;
  [[nodiscard]] uint64_t fingerprint(const Box2& box, uint64_t seed) const override;

 private:
  PlacedItems<Strip> strips_;
  PlacedItems<GroundFace> faces_;
  PlacedItems<Strip> decks_;
  PlacedItems<Strip> covers_;
  bool holds_;
};

/// Metres from a tunnel's ceiling to the ground that is heaped over it.
inline constexpr double least_cover = 1;

}  // namespace talus
