#include "geometry/mesh/clip_to_box.h"

#include <utility>

namespace talus {
namespace {

/// Keeps the side of the line that `sign` points to.
std::vector<glm::dvec3> clipped_at(const std::vector<glm::dvec3>& corners, int axis, double line,
                                   double sign) {
  std::vector<glm::dvec3> kept;
  for (size_t i = 0; i < corners.size(); ++i) {
    glm::dvec3 from = corners[i];
    glm::dvec3 to = corners[(i + 1) % corners.size()];
    if ((from[axis] - line) * sign >= 0) kept.push_back(from);
    if ((from[axis] - line) * (to[axis] - line) >= 0) continue;
    if (to[axis] < from[axis]) std::swap(from, to);
    kept.push_back(from + (to - from) * ((line - from[axis]) / (to[axis] - from[axis])));
    kept.back()[axis] = line;
  }
  return kept;
}

}  // namespace

ClippedTriangles clip_to_box(std::span<const glm::dvec3> positions,
                             std::span<const glm::uvec3> triangles, const Box2& box) {
  ClippedTriangles clipped;
  for (size_t i = 0; i < triangles.size(); ++i) {
    std::vector corners{positions[triangles[i].x], positions[triangles[i].y],
                        positions[triangles[i].z]};
    for (int axis = 0; axis < 2; ++axis)
      corners = clipped_at(clipped_at(corners, axis, box.low[axis], 1), axis, box.high[axis], -1);
    if (corners.size() < 3) continue;
    const size_t first = clipped.positions.size();
    clipped.positions.insert(clipped.positions.end(), corners.begin(), corners.end());
    for (size_t corner = first + 1; corner + 1 < clipped.positions.size(); ++corner) {
      clipped.triangles.emplace_back(first, corner, corner + 1);
      clipped.origins.push_back(i);
    }
  }
  return clipped;
}

}  // namespace talus
