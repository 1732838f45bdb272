#pragma once

#include <array>

#include "geometry/tin/sample_field.h"

/// The hot loops of greedy meshing. Every instruction set gives the same answers.
namespace talus {

struct WorstSample {
  /// An upper bound of the vertical distance between the triangle and the samples under it.
  float error = 0;
  /// The field's index of the farthest one. It means nothing when `error` is 0.
  int32_t index = -1;
};

/// The most triangles that one scan takes.
inline constexpr size_t scan_batch = 64;

/// Measures counter-clockwise triangles against the field. A sample that may lie on an edge counts
/// on both sides. Once an `error` is known to be above `tolerance`, its scan may stop short.
void scan_triangles(const SampleField& field, std::span<const FieldSample> vertices,
                    std::span<const std::array<int32_t, 3>> triangles, float tolerance,
                    std::span<WorstSample> results);

struct SquareContents {
  size_t count = 0;
  /// Infinite where there is no sample.
  float lowest = 0;
  float highest = 0;
};

/// What may lie in the closed square.
[[nodiscard]] SquareContents scan_square(const SampleField& field, const FieldSquare& square);

}  // namespace talus
