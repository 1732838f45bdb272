#include "world/network/crossings.h"

#include <algorithm>
#include <tuple>

#include "geometry/coverage/figure.h"

namespace talus {
namespace {

/// Metres within which a crossing is taken to be at a vertex.
constexpr double crossing_snap = 0.3;

struct WaySegment {
  uint32_t way = 0;
  uint32_t first = 0;
  glm::dvec3 a;
  glm::dvec3 b;

  [[nodiscard]] bool reaches(double share) const {
    const double slack = crossing_snap / glm::distance(glm::dvec2(a), glm::dvec2(b));
    return share > -slack && share < 1 + slack;
  }
  [[nodiscard]] std::optional<glm::dvec2> end_near(glm::dvec2 point, double reach) const {
    if (glm::distance(glm::dvec2(a), point) <= reach) return a;
    return glm::distance(glm::dvec2(b), point) <= reach ? std::optional<glm::dvec2>(b)
                                                        : std::nullopt;
  }
};

struct NewVertex {
  uint32_t way = 0;
  uint32_t after = 0;
  double share = 0;
  glm::dvec3 point;
};

void join_pair(const WaySegment& one, const WaySegment& other, std::vector<NewVertex>& added) {
  if (one.end_near(other.a, 0) || one.end_near(other.b, 0)) return;
  const std::optional<glm::dvec2> shares = meeting_of(one.a, one.b, other.a, other.b);
  if (!shares || !one.reaches(shares->x) || !other.reaches(shares->y)) return;
  const glm::dvec3 on_one = glm::mix(one.a, one.b, shares->x);
  const glm::dvec3 on_other = glm::mix(other.a, other.b, shares->y);
  if (std::abs(on_one.z - on_other.z) > most_step_at_crossing) return;
  const glm::dvec2 place = one.end_near(on_one, crossing_snap)
                               .value_or(other.end_near(on_one, crossing_snap).value_or(on_one));
  if (!one.end_near(place, 0)) added.push_back({one.way, one.first, shares->x, {place, on_one.z}});
  if (!other.end_near(place, 0))
    added.push_back({other.way, other.first, shares->y, {place, on_other.z}});
}

}  // namespace

void join_crossings(std::vector<Way>& ways, const Box2& area) {
  std::vector<WaySegment> segments;
  std::vector<Box2> boxes;
  for (uint32_t number = 0; number < ways.size(); ++number) {
    const std::vector<glm::dvec3>& points = ways[number].points;
    for (uint32_t i = 0; i + 1 < points.size() && ways[number].is_open(); ++i) {
      const Box2 box{glm::min(points[i], points[i + 1]), glm::max(points[i], points[i + 1])};
      if (!box.intersects(area)) continue;
      segments.push_back({number, i, points[i], points[i + 1]});
      boxes.push_back(box.grown(crossing_snap));
    }
  }
  const BoxIndex index(boxes);
  std::vector<NewVertex> added;
  for (uint32_t i = 0; i < segments.size(); ++i) {
    const WaySegment& one = segments[i];
    for (const uint32_t j : index.touching(boxes[i])) {
      const WaySegment& other = segments[j];
      // The two sides of a very short segment are near each other, and do not cross.
      const bool follows = one.way == other.way && other.first <= one.first + 2;
      if (j > i && !follows && ways[one.way].stage == ways[other.way].stage)
        join_pair(one, other, added);
    }
  }
  // From the back, so that no insertion moves the place of another.
  std::ranges::sort(added, std::greater(),
                    [](const NewVertex& v) { return std::tuple(v.way, v.after, v.share); });
  for (const NewVertex& vertex : added) {
    std::vector<glm::dvec3>& points = ways[vertex.way].points;
    const uint32_t at = vertex.after + (vertex.share < 0 ? 0 : vertex.share > 1 ? 2 : 1);
    points.insert(points.begin() + at, vertex.point);
  }
}

}  // namespace talus
