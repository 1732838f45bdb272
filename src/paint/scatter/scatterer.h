#pragma once

#include "paint/condition_evaluator.h"

namespace talus::painting {

/// Applies the scatter rules to one tile after another. For one thread.
///
/// Each rule lays one endless blue-noise pattern over the world, and every test is of a point
/// alone, so the result does not depend on the tiles.
class Scatterer {
 public:
  explicit Scatterer(ConditionEvaluator& evaluator);

  /// Places instances on the evaluator's current tile. `splat` holds that tile's weights, and every
  /// density is multiplied by `thinning`. The result is sorted by kind, and any leading run of one
  /// kind is evenly spread over the tile.
  [[nodiscard]] std::vector<Instance> scatter(const SplatTile& splat, double thinning);
  /// For each rule, how many it has placed so far.
  [[nodiscard]] const std::vector<int64_t>& placed() const { return placed_; }

 private:
  ConditionEvaluator& evaluator_;
  std::vector<int64_t> placed_;
  Mask mask_;
};

}  // namespace talus::painting
