#pragma once

#include "paint/condition_evaluator.h"

namespace talus::painting {

/// Applies the paint rules to one tile after another. For one thread.
class SplatPainter {
 public:
  explicit SplatPainter(ConditionEvaluator& evaluator);

  /// Paints the evaluator's current tile.
  [[nodiscard]] SplatTile paint();
  /// For each rule, whether it has applied to any sample so far, even under a later one.
  [[nodiscard]] const std::vector<bool>& matched() const { return matched_; }

 private:
  [[nodiscard]] Mask& weights(int layer);
  [[nodiscard]] bool apply(const PaintRule& rule);
  [[nodiscard]] bool blend(const BlendImage& image);

  ConditionEvaluator& evaluator_;
  std::vector<bool> matched_;
  Mask mask_;
  /// The weight, out of 255, that the rules after the current one have not claimed.
  Mask left_;
  std::vector<Mask> weights_;
  std::vector<bool> painted_;
};

}  // namespace talus::painting
