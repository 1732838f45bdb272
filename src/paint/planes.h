#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "talus/formats/paint_tiles.h"

/// Whole-tile arrays, and the vectorised steps between them. Each gives the same bytes on every
/// instruction set.
namespace talus::painting {

inline constexpr int tile_side = SplatTile::side;
inline constexpr size_t tile_samples = size_t{tile_side} * tile_side;
/// Kernels work in whole vectors, so they read and write up to this many items past an end.
inline constexpr size_t overrun = 64;

/// A value for each sample of a tile, row by row, and then `overrun` more that mean nothing.
template <class T>
struct Plane : std::vector<T> {
  Plane() : std::vector<T>(tile_samples + overrun) {}
  [[nodiscard]] T at(int x, int y) const { return (*this)[static_cast<size_t>(y) * tile_side + x]; }
};
/// Strengths from 0 to 255.
using Mask = Plane<uint8_t>;
using Field = Plane<float>;

/// A tile's height codes inside a larger array, and how to take differences of them.
struct CodeView {
  /// The tile's sample (0, 0).
  const int32_t* first = nullptr;
  ptrdiff_t row = 0;
  /// Items from a sample to those east and north of it that differences use.
  ptrdiff_t east = 0;
  ptrdiff_t north = 0;
  /// Metres for each code.
  float step = 0;
  /// The gradient for each code of difference between the two sides.
  float east_scale = 0;
  float north_scale = 0;
};

/// Metres.
void measure_height(const CodeView& codes, Field& field);
/// Degrees from level.
void measure_slope(const CodeView& codes, Field& field);
/// Degrees between downhill and the direction (`east`, `north`); far above 180 on level ground.
void measure_aspect(const CodeView& codes, float east, float north, Field& field);
/// Metres above the mean of the four samples around.
void measure_curvature(const CodeView& codes, Field& field);

/// A smooth step up at `above` and down at `below`, each `1 / sharpness` wide.
struct Band {
  float above = 0;
  float below = 0;
  float sharpness = 0;
  /// Multiplies the noise, held between -1 and 1, that is added to the field first.
  float noise = 0;
};
/// Scales the mask by the band's value for the field.
void keep_band(const Field& field, const Field& noise, const Band& band, Mask& mask);

/// Gradient noise along one row of its lattice: `value + slope * distance north of the row`.
struct NoiseRow {
  std::vector<float> value = std::vector<float>(tile_side + overrun);
  std::vector<float> slope = std::vector<float>(tile_side + overrun);
};
/// Adds to a row of samples the noise at the fraction `north` of the way between two lattice rows.
void add_noise_row(const NoiseRow& below, const NoiseRow& above, float north, float amplitude,
                   float* samples);

void multiply(const Mask& by, Mask& mask);
/// Raises `mask` to `other` where that is higher.
void unite(const Mask& other, Mask& mask);
[[nodiscard]] bool any(const Mask& mask);
/// Moves the mask's share of what is `left` to `weights`.
void transfer(const Mask& mask, Mask& left, Mask& weights);

/// Halves the inner rows of one layer with a tent filter, into rows of `tile_side` at `half`.
/// `sums` (one for each sample of the result, `tile_side` to a row) adds up the layers so far; it
/// is what gets rounded, so that the results still sum to 255. The outer ring is left unspecified.
void halve_layer(const uint8_t* weights, uint16_t* sums, uint8_t* half);

}  // namespace talus::painting
