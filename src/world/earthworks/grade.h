#pragma once

#include <span>
#include <vector>

/// Heights along a line, at rising distances `along` it, and straight between them.
namespace talus {

/// Averages over about `length` metres. The window narrows towards the ends, which stay where they
/// are, so lines that meet there still do. An even grade is kept.
void smooth_grade(std::span<const double> along, double length, std::span<double> heights);

/// Makes the heights never rise, with the least squared change.
void make_downhill(std::span<double> heights);

}  // namespace talus
