#pragma once

#include "geometry/tin/sample_field.h"

/// The hot loops of greedy meshing. Every instruction set gives the same answers.
namespace talus {

struct WorstSample {
  /// An upper bound of the vertical distance between the triangle and the samples under it.
  float error = 0;
  /// The field's index of the farthest one, when `error` is above the tolerance; else -1.
  int32_t index = -1;
};

/// Measures a counter-clockwise triangle against the field. A sample that may lie on an edge counts
/// on both sides. Once `error` is known to be above `tolerance`, the scan may stop short.
[[nodiscard]] WorstSample scan_triangle(const SampleField& field, const FieldSample& a,
                                        const FieldSample& b, const FieldSample& c,
                                        float tolerance);

struct SquareContents {
  size_t count = 0;
  /// Infinite where there is no sample.
  float lowest = 0;
  float highest = 0;
};

/// What may lie in the closed square.
[[nodiscard]] SquareContents scan_square(const SampleField& field, const FieldSquare& square);

}  // namespace talus
