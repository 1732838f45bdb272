#include "paint/noise.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace talus::painting {
namespace {

constexpr int noise_octaves = 5;
/// Not 2, so that the octaves' lattices never line up.
constexpr double noise_octave_ratio = 2.17;
constexpr double noise_octave_gain = 0.6;
/// Of one octave with gradients uniform in a square from -1 to 1.
constexpr double octave_deviation = 0.2035;

/// One octave. Along a lattice row it is linear in the distance north, so a sample only has to
/// blend two rows that are worked out once.
class NoiseOctave {
 public:
  NoiseOctave(const SampleWindow& tile, double wavelength, uint64_t seed)
      : tile_(tile), wavelength_(wavelength), seed_(seed) {
    for (int x = 0; x < tile_side; ++x) {
      const double at = tile.position({x, 0}).x / wavelength + fraction_of(seed, 0);
      const double column = std::floor(at);
      const auto east = static_cast<float>(at - column);
      columns_[x] = {static_cast<int64_t>(column), east,
                     east * east * east * (east * (east * 6 - 15) + 10)};
    }
  }

  void add_to(Field& field, float amplitude) {
    int64_t held = INT64_MIN;
    for (int y = 0; y < tile_side; ++y) {
      const double at = tile_.position({0, y}).y / wavelength_ + fraction_of(seed_, 1);
      const auto row = static_cast<int64_t>(std::floor(at));
      if (row != held) {
        std::swap(below_, above_);
        if (row - 1 != held) work_out(row, below_);
        work_out(row + 1, above_);
        held = row;
      }
      add_noise_row(below_, above_, static_cast<float>(at - static_cast<double>(row)), amplitude,
                    &field[static_cast<size_t>(y) * tile_side]);
    }
  }

 private:
  struct Column {
    int64_t index = 0;
    float east = 0;
    float ease = 0;
  };

  [[nodiscard]] glm::vec2 gradient(int64_t column, int64_t row) const {
    const uint64_t bits = scramble(seed_, column, row);
    return glm::vec2(static_cast<int16_t>(bits), static_cast<int16_t>(bits >> 16)) * 0x1p-15F;
  }

  void work_out(int64_t row, NoiseRow& result) const {
    int64_t held = INT64_MIN;
    glm::vec2 west(0);
    glm::vec2 east(0);
    for (int x = 0; x < tile_side; ++x) {
      const Column& column = columns_[x];
      if (column.index != held) {
        west = column.index - 1 == held ? east : gradient(column.index, row);
        east = gradient(column.index + 1, row);
        held = column.index;
      }
      const float from_west = west.x * column.east;
      result.value[x] = from_west + (east.x * (column.east - 1) - from_west) * column.ease;
      result.slope[x] = west.y + (east.y - west.y) * column.ease;
    }
  }

  SampleWindow tile_;
  double wavelength_;
  uint64_t seed_;
  std::array<Column, tile_side> columns_;
  NoiseRow below_;
  NoiseRow above_;
};

}  // namespace

void make_noise(const SampleWindow& tile, double size, uint64_t seed, Field& field) {
  // Octaves too fine for the samples would only be speckle.
  const double finest = 3 * std::max(tile.spacing.x, tile.spacing.y);
  int octaves = 1;
  double power = 1;
  for (double wavelength = size / noise_octave_ratio, amplitude = noise_octave_gain;
       octaves < noise_octaves && wavelength >= finest; ++octaves) {
    power += amplitude * amplitude;
    wavelength /= noise_octave_ratio;
    amplitude *= noise_octave_gain;
  }

  std::ranges::fill(field, 0.0F);
  double amplitude = noise_deviation / (octave_deviation * std::sqrt(power));
  for (int octave = 0; octave < octaves; ++octave) {
    NoiseOctave(tile, size, scramble(seed + octave)).add_to(field, static_cast<float>(amplitude));
    size /= noise_octave_ratio;
    amplitude *= noise_octave_gain;
  }
}

}  // namespace talus::painting
