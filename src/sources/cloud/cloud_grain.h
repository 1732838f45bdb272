#pragma once

#include <optional>
#include <vector>

#include "sources/cloud/point_store.h"
#include "talus/core/error.h"

namespace talus {

/// How fine and how rough a cloud's ground is. Lengths are metres.
struct CloudGrain {
  /// Between neighbouring points, typically.
  double spacing = 0;
  /// The standard deviation of a point's height from the plane of its neighbours.
  double noise = 0;
  double lowest = 0;
  double highest = 0;
  /// A cell of two to this power of steps holds about a dozen points, and two or more in sparse
  /// parts.
  int cell_shift = least_cell_shift;
  /// For the top surface: only the highest point in each cell of this size counts.
  std::optional<int> top_shift;
  /// Whether some of the points that were measured needed the filter.
  bool is_filtered = false;
};

class NoCloudGround : public Error {
 public:
  using Error::Error;
};

/// Measures a few squares of the cloud, within `area` if it has ground there. Which squares does
/// not depend on how the points are split into files, and seldom changes when files are added.
/// Throws NoCloudGround if the cloud has no ground.
[[nodiscard]] CloudGrain measure_grain(const PointStore& store, const std::optional<Box2>& area,
                                       const ForEach& for_each);

/// Keeps the highest point in each cell that is two to the power of `shift` steps wide.
void keep_highest(std::vector<glm::ivec3>& points, int shift);

}  // namespace talus
