#include "paint/splat_painter.h"

#include <algorithm>

#include "paint/splat_pyramid.h"

namespace talus::painting {

SplatPainter::SplatPainter(ConditionEvaluator& evaluator)
    : evaluator_(evaluator),
      matched_(evaluator.data().rules().paint.size()),
      weights_(evaluator.data().rules().layers.size()) {}

// Going from the last rule to the first, each takes its share of what is left. That is the same as
// painting each over the ones before, but touches one layer, and whole numbers keep the sum exact.
SplatTile SplatPainter::paint() {
  const Rules& rules = evaluator_.data().rules();
  painted_.assign(weights_.size(), false);
  std::ranges::fill(left_, uint8_t{255});
  for (size_t i = rules.paint.size(); i-- > 0;) {
    if (apply(rules.paint[i])) matched_[i] = true;
  }
  std::ranges::fill(mask_, uint8_t{255});
  transfer(mask_, left_, weights(0));

  SplatTile tile{std::vector<Grid<uint8_t>>(weights_.size())};
  for (size_t layer = 0; layer < weights_.size(); ++layer) {
    if (!painted_[layer]) continue;
    tile.layers[layer] = Grid<uint8_t>(tile_side, tile_side);
    std::copy_n(weights_[layer].begin(), tile_samples, tile.layers[layer].values().begin());
  }
  finish_tile(evaluator_.data().heights().layout(), evaluator_.key(), tile);
  return tile;
}

Mask& SplatPainter::weights(int layer) {
  if (!painted_[layer]) std::ranges::fill(weights_[layer], uint8_t{0});
  painted_[layer] = true;
  return weights_[layer];
}

bool SplatPainter::apply(const PaintRule& rule) {
  std::fill(mask_.begin(), mask_.end(), static_cast<uint8_t>(std::lrint(rule.opacity * 255)));
  if (!evaluator_.keep_all(rule.conditions, mask_)) return false;
  if (rule.blend) return blend(*rule.blend);
  transfer(mask_, left_, weights(rule.layer));
  return true;
}

bool SplatPainter::blend(const BlendImage& image) {
  constexpr size_t black = 4;
  std::array<Mask, 5> channels;
  evaluator_.data()
      .image(image.source)
      .read_colours(evaluator_.window(),
                    {channels[0], channels[1], channels[2], channels[3], channels[black]});
  // Until the loop below, the last channel says how much of each sample the image covers.
  if (!any(channels[black])) return false;
  std::array<uint8_t*, 5> targets{};
  for (size_t channel = 0; channel < targets.size(); ++channel) {
    if (image.layers[channel] != BlendImage::unused)
      targets[channel] = weights(image.layers[channel]).data();
  }
  for (size_t i = 0; i < tile_samples; ++i) {
    int coloured = 0;
    for (size_t channel = 0; channel < black; ++channel) {
      if (targets[channel] != nullptr) coloured += channels[channel][i];
    }
    channels[black][i] = static_cast<uint8_t>(std::max(channels[black][i] - coloured, 0));
    const int whole = 255 * std::max(coloured, 255);
    const int offered = left_[i] * mask_[i];
    int sum = 0;
    int given = 0;
    for (size_t channel = 0; channel < targets.size(); ++channel) {
      if (targets[channel] == nullptr) continue;
      sum += channels[channel][i];
      const int due = (offered * sum + whole / 2) / whole;
      targets[channel][i] += due - given;
      given = due;
    }
    left_[i] -= given;
  }
  return true;
}

}  // namespace talus::painting
