#pragma once

#include <optional>
#include <vector>

#include "core/counts.h"
#include "sources/cloud/ground_circles.h"

namespace talus {

inline constexpr Counter ground_points("ground_points");
inline constexpr Counter lone_points_left_out("lone_points_left_out");

/// Part of a cloud's ground, in the steps of its PointStore.
struct CloudPatch {
  /// Each belongs to some triangle.
  std::vector<glm::ivec3> vertices;
  std::vector<glm::uvec3> triangles;
  /// Empty, or a unit vector for each vertex.
  std::vector<glm::vec3> normals;
  Counts counts;
  /// The steps that it depends on.
  LatticeRect seen;
};

struct PatchRequest {
  LatticeRect rect;
  /// Only points in here are counted.
  LatticeRect counted;
  /// Also puts vertices and triangles in an order that depends on nothing but their places.
  bool with_normals = false;
  /// As in CloudGrain.
  std::optional<int> top_shift;
};

/// Every ground triangle that meets the rectangle. Each, and the normals at its corners, are the
/// same whichever rectangle it was made for.
[[nodiscard]] CloudPatch triangulate_cloud(const CoverMap& map, const PatchRequest& request);

}  // namespace talus
