#pragma once

#include <array>
#include <vector>

#include "sources/cloud/gap_finder.h"

/// A cloud's ground is those of its Delaunay triangles whose circles lie in a gap of the data, and
/// not outside it. Which those are, and which points they may need, both follow from a CoverMap.
namespace talus {

/// Radii in steps.
struct CircleLimits {
  CircleLimits(int cell_shift, double widest_gap_metres);

  /// A triangle with no larger circle is always ground.
  double narrow = 0;
  /// One with a larger circle is ground only if the centre lies within the files' bounds.
  double off_centre = 0;
  /// One with a larger circle never is.
  double widest = 0;
};

/// `corners` are counter-clockwise, and their circle holds no vertex.
[[nodiscard]] bool is_ground_triangle(std::array<glm::ivec3, 3> corners, const CircleLimits& limits,
                                      GapFinder& gaps);

/// So many cells round a place hold the corners of all triangles there, but for those over gaps.
inline constexpr int narrow_margin = 3;

/// The cells with the other vertices that are needed to get every ground triangle that meets one of
/// the `seeds`, and no false one, from a triangulation. None lies in `known`. All are in cells.
[[nodiscard]] std::vector<glm::ivec2> cells_round_gaps(std::span<const LatticeRect> seeds,
                                                       const LatticeRect& known,
                                                       const CircleLimits& limits, GapFinder& gaps);

}  // namespace talus
