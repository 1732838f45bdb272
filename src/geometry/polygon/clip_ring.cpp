#include "geometry/polygon/clip_ring.h"

#include <algorithm>

namespace talus {

void clip_ring(std::span<const glm::dvec2> ring, int axis, double at, Keep keep,
               std::vector<glm::dvec2>& out) {
  if (ring.empty()) return;
  const int other = 1 - axis;
  glm::dvec2 from = ring.back();
  for (const glm::dvec2& to : ring) {
    const glm::dvec2 low = from[axis] < to[axis] ? from : to;
    const glm::dvec2 high = from[axis] < to[axis] ? to : from;
    if (low[axis] < at && at < high[axis]) {
      const double share = (at - low[axis]) / (high[axis] - low[axis]);
      glm::dvec2 cut(at);
      cut[other] = std::clamp(low[other] + share * (high[other] - low[other]),
                              std::min(low[other], high[other]), std::max(low[other], high[other]));
      out.push_back(cut);
    }
    if (keep == Keep::below ? to[axis] <= at : to[axis] >= at) out.push_back(to);
    from = to;
  }
}

Ring clip_ring(Ring ring, const Box2& box) {
  Ring half;
  for (int axis = 0; axis < 2; ++axis) {
    half.clear();
    clip_ring(ring, axis, box.low[axis], Keep::above, half);
    ring.clear();
    clip_ring(half, axis, box.high[axis], Keep::below, ring);
  }
  return ring;
}

}  // namespace talus
