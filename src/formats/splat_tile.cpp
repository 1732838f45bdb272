#include "formats/splat_tile.h"

#include <algorithm>
#include <bit>

#include "core/fail.h"

namespace talus {
namespace {

constexpr uint8_t splat_version = 1;
constexpr size_t splat_row = SplatTile::side;
constexpr size_t splat_samples = splat_row * splat_row;

/// Stores each weight as its difference from the one to the south, which is mostly zero.
void take_row_differences(const uint8_t* __restrict in, uint8_t* __restrict out) {
  std::copy_n(in, splat_row, out);
  for (size_t i = splat_row; i < splat_samples; ++i) out[i] = in[i] - in[i - splat_row];
}

void sum_row_differences(const uint8_t* __restrict in, uint8_t* __restrict out) {
  std::copy_n(in, splat_row, out);
  for (size_t i = splat_row; i < splat_samples; ++i) out[i] = in[i] + out[i - splat_row];
}

/// Subtracts `taken` from the remainder, and returns false if more is taken than is left. After the
/// first sample, the length is a whole number of vectors.
bool take_from_remainder(const uint8_t* __restrict taken, uint8_t* __restrict left) {
  auto overdrawn = static_cast<uint8_t>(taken[0] > left[0]);
  left[0] -= taken[0];
  for (size_t i = 1; i < splat_samples; ++i) {
    overdrawn |= static_cast<uint8_t>(taken[i] > left[i]);
    left[i] -= taken[i];
  }
  return overdrawn == 0;
}

}  // namespace

Bytes encode_splat_tile(const SplatTile& tile) {
  unsigned present = 0;
  for (size_t layer = 0; layer < tile.layers.size(); ++layer) {
    if (!tile.layers[layer].empty()) present |= 1U << layer;
  }
  Bytes bytes{splat_version, static_cast<uint8_t>(tile.layers.size()),
              static_cast<uint8_t>(present), static_cast<uint8_t>(present >> 8)};
  bytes.reserve(bytes.size() + std::popcount(present) * splat_samples);
  // The first layer present is whatever the others leave of 255.
  for (unsigned rest = present & (present - 1); rest != 0; rest &= rest - 1) {
    bytes.resize(bytes.size() + splat_samples);
    take_row_differences(tile.layers[std::countr_zero(rest)].values().data(),
                         bytes.data() + bytes.size() - splat_samples);
  }
  return bytes;
}

SplatTile decode_splat_tile(ByteView bytes) {
  ByteReader reader(bytes);
  const auto version = reader.get<uint8_t>("the splat tile's version");
  if (version != splat_version) fail("splat tile version {} needs a newer talus", version);
  const auto count = reader.get<uint8_t>("the number of layers");
  const unsigned present = reader.get<uint16_t>("the layers present");
  if (count > max_splat_layers || present == 0 || (present >> count) != 0) {
    fail("its layers present ({:#x}) do not fit its {} layers", present, count);
  }

  SplatTile tile{std::vector<Grid<uint8_t>>(count)};
  Grid<uint8_t>& remainder = tile.layers[std::countr_zero(present)];
  remainder = Grid<uint8_t>(SplatTile::side, SplatTile::side, 255);
  for (unsigned rest = present & (present - 1); rest != 0; rest &= rest - 1) {
    Grid<uint8_t>& weights = tile.layers[std::countr_zero(rest)];
    const ByteView differences = reader.view(splat_samples, "a layer's weights");
    weights = Grid<uint8_t>(SplatTile::side, SplatTile::side);
    sum_row_differences(differences.data(), weights.values().data());
    if (!take_from_remainder(weights.values().data(), remainder.values().data())) {
      fail("its weights sum to more than 255");
    }
  }
  if (reader.remaining() != 0) fail("{} bytes follow its last layer", reader.remaining());
  return tile;
}

}  // namespace talus
