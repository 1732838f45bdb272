#include "runtime/heightfield/edit_tree.h"

#include <numeric>

namespace talus {

PaintWeights weights_at(const SplatTile& tile, glm::ivec2 texel) {
  PaintWeights weights{};
  for (size_t layer = 0; layer < std::min(tile.layers.size(), weights.size()); ++layer) {
    weights[layer] = tile.weight(layer, texel.x, texel.y);
  }
  return weights;
}

void set_weights(SplatTile& tile, glm::ivec2 texel, const PaintWeights& weights) {
  for (size_t layer = 0; layer < std::min(tile.layers.size(), weights.size()); ++layer) {
    Grid<uint8_t>& grid = tile.layers[layer];
    if (grid.empty() && weights[layer] == 0) continue;
    if (grid.empty()) grid = {SplatTile::side, SplatTile::side};
    grid(texel.x, texel.y) = weights[layer];
  }
}

PaintWeights normalised_weights(const std::array<int, max_splat_layers>& amounts) {
  const int total = std::accumulate(amounts.begin(), amounts.end(), 0);
  PaintWeights weights{};
  // Rounding the running sum, not each weight, makes the total exact.
  int sum = 0;
  int given = 0;
  for (size_t layer = 0; layer < weights.size(); ++layer) {
    if (amounts[layer] == 0) continue;
    sum += amounts[layer];
    const int due = (sum * 255 + total / 2) / total;
    weights[layer] = static_cast<uint8_t>(due - given);
    given = due;
  }
  return weights;
}

PaintWeights shifted_weights(const PaintWeights& base, const PaintShift& shift) {
  std::array<int, max_splat_layers> amounts{};
  for (size_t layer = 0; layer < amounts.size(); ++layer) {
    amounts[layer] = std::max(base[layer] * shift_parts + shift[layer], 0);
  }
  return normalised_weights(amounts);
}

}  // namespace talus
