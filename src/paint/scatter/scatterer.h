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

  /// The instances on the tile that the evaluator is on, whose weights are `splat`, with every
  /// density times `thinning`. They are sorted by kind, and any first few of a kind are evenly
  /// spread.
  [[nodiscard]] std::vector<Instance> scatter(const SplatTile& splat, double thinning);
  /// For each rule, how many it has placed so far.
  [[nodiscard]] const std::vector<int64_t>& placed() const { return placed_; }

 private:
  ConditionEvaluator& evaluator_;
  std::vector<int64_t> placed_;
  Mask mask_;
};

}  // namespace talus::painting
