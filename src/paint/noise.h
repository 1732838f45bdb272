#pragma once

#include <cstdint>

#include "geometry/coverage/canvas.h"
#include "paint/planes.h"

namespace talus::painting {

/// Scrambles a number (the finaliser of SplitMix64).
[[nodiscard]] constexpr uint64_t scramble(uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Random bits for a point of a lattice.
[[nodiscard]] constexpr uint64_t scramble(uint64_t seed, int64_t x, int64_t y) {
  return scramble(seed + static_cast<uint64_t>(x) * 0xd1342543de82ef95 +
                  static_cast<uint64_t>(y) * 0xaf251af3b0f025b5);
}

/// From 0 up to 1, out of the `part`th 16 bits.
[[nodiscard]] constexpr double fraction_of(uint64_t bits, int part) {
  return static_cast<double>((bits >> (16 * part)) & 0xffff) / 65536;
}

/// The standard deviation of the noise, which stays mostly between -1 and 1.
inline constexpr double noise_deviation = 0.5;

/// Fractal gradient noise with features of about `size` metres, anchored to the world's origin.
void make_noise(const SampleWindow& tile, double size, uint64_t seed, Field& field);

}  // namespace talus::painting
