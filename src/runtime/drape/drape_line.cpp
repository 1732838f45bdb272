#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "runtime/drape/ground_scale.h"
#include "runtime/terrain/convex.h"
#include "runtime/terrain/surface.h"
#include "talus/runtime/draping.h"

namespace talus {
namespace {

/// Smaller steps in the ground than this, in metres, are rounding and not walls.
constexpr double least_wall = 1e-4;

/// The ground's height at some distance along a segment.
struct Station {
  double along = 0;
  double height = 0;
};

/// Where a segment crosses one triangle.
struct Crossing {
  Station from;
  Station to;

  [[nodiscard]] double height_at(double along) const {
    const double share = std::clamp((along - from.along) / (to.along - from.along), 0.0, 1.0);
    return from.height + share * (to.height - from.height);
  }
};

/// The ground's profile along one straight segment of a path.
class SegmentProfile {
 public:
  SegmentProfile(const Terrain& terrain, glm::dvec2 start, glm::dvec2 end)
      : start_(start),
        end_(end),
        length_(glm::distance(start, end)),
        direction_((end - start) / length_),
        slack_(rounding_slack(terrain)) {
    gather(terrain);
    take_top();
  }

  /// Unbroken stretches, in order.
  [[nodiscard]] const std::vector<std::vector<Station>>& stretches() const { return stretches_; }

  [[nodiscard]] glm::dvec3 point(const Station& station) const {
    return {station.along == length_ ? end_ : start_ + direction_ * station.along, station.height};
  }

 private:
  void gather(const Terrain& terrain) {
    const Stretch inside =
        Stretch{{start_, 0}, {direction_, 0}, 0, length_}.within(ground_bounds(terrain));
    const Terrain::TriangleVisitor cross = [this](const glm::dvec3& a, const glm::dvec3& b,
                                                  const glm::dvec3& c) { add_crossing({a, b, c}); };
    // In short steps, since a long diagonal's box holds far more triangles than it crosses.
    for (double along = inside.start; along < inside.end;) {
      Box2 box;
      box.add(inside.at(along));
      const double step = std::max(3 * triangle_width(terrain, box.low), 1e-9 * along);
      along = std::min(along + step, inside.end);
      box.add(inside.at(along));
      terrain.visit_triangles(box.grown(slack_), cross);
    }
  }

  void add_crossing(const std::array<glm::dvec3, 3>& t) {
    std::array<double, 3> sides{};
    for (int i = 0; i < 3; ++i) {
      sides[i] = plan_cross(direction_, glm::dvec2(t[i]) - start_);
      if (std::abs(sides[i]) <= slack_) sides[i] = 0;
    }
    // A wall that runs along the segment has no height to give.
    if (sides == std::array{0.0, 0.0, 0.0}) return;
    const double far = std::numeric_limits<double>::infinity();
    Crossing crossing{{far, 0}, {-far, 0}};
    const auto reach = [&](const glm::dvec3& p) {
      const Station station{glm::dot(glm::dvec2(p) - start_, direction_), p.z};
      if (station.along < crossing.from.along) crossing.from = station;
      if (station.along > crossing.to.along) crossing.to = station;
    };
    for (int i = 0; i < 3; ++i) {
      if (sides[i] == 0) reach(t[i]);
      for (int j = 0; j < 3; ++j) {
        if (sides[i] > 0 && sides[j] < 0) {
          reach(t[i] + (t[j] - t[i]) * (sides[i] / (sides[i] - sides[j])));
        }
      }
    }
    if (std::min(crossing.to.along, length_) - std::max(crossing.from.along, 0.0) > slack_) {
      crossings_.push_back(crossing);
    }
  }

  /// Sweeps along the segment, following the highest crossing wherever sheets overlap.
  void take_top() {
    std::ranges::sort(crossings_, {}, [](const Crossing& c) { return c.from.along; });
    std::vector<const Crossing*> active;
    size_t next = 0;
    for (double along = 0; along < length_;) {
      const double soon = along + 4 * slack_;
      for (; next < crossings_.size() && crossings_[next].from.along <= soon; ++next) {
        active.push_back(&crossings_[next]);
      }
      std::erase_if(active, [&](const Crossing* c) { return c->to.along <= soon; });
      double until = next < crossings_.size() ? crossings_[next].from.along : length_;
      for (const Crossing* c : active) until = std::min(until, c->to.along);
      if (until >= length_ - 4 * slack_) until = length_;
      if (!active.empty()) add_top(active, along, until);
      along = until;
    }
  }

  void add_top(const std::vector<const Crossing*>& active, double from, double to) {
    const auto top = [&](double along) {
      return *std::ranges::max_element(active, {},
                                       [&](const Crossing* c) { return c->height_at(along); });
    };
    const Crossing* first = top(from);
    const Crossing* last = top(to);
    const double lead = first->height_at(from) - last->height_at(from);
    const double lag = last->height_at(to) - first->height_at(to);
    if (lead > least_wall && lag > least_wall) {
      const double meeting = from + (to - from) * lead / (lead + lag);
      add_top(active, from, meeting);
      add_top(active, meeting, to);
      return;
    }
    if (stretches_.empty() || stretches_.back().back().along != from) stretches_.emplace_back();
    std::vector<Station>& stretch = stretches_.back();
    const Crossing* own = lead > lag ? first : last;
    if (stretch.empty() || std::abs(stretch.back().height - own->height_at(from)) > least_wall) {
      stretch.push_back({from, own->height_at(from)});
    }
    stretch.push_back({to, own->height_at(to)});
  }

  glm::dvec2 start_;
  glm::dvec2 end_;
  double length_;
  glm::dvec2 direction_;
  double slack_;
  std::vector<Crossing> crossings_;
  std::vector<std::vector<Station>> stretches_;
};

/// The farthest station that a straight line from `anchor` reaches within tolerance of all between.
/// Both lines are straight between stations, so that holds all along.
size_t farthest_station(const std::vector<Station>& stations, size_t anchor, double tolerance) {
  const double any = std::numeric_limits<double>::infinity();
  HeightRange slopes{-any, any};
  size_t farthest = anchor + 1;
  for (size_t i = anchor + 1; i < stations.size() && !slopes.empty(); ++i) {
    const double run = stations[i].along - stations[anchor].along;
    const double rise = stations[i].height - stations[anchor].height;
    if (run == 0) break;
    if (rise / run >= slopes.low && rise / run <= slopes.high) farthest = i;
    slopes = {std::max(slopes.low, (rise - tolerance) / run),
              std::min(slopes.high, (rise + tolerance) / run)};
  }
  return farthest;
}

}  // namespace

std::vector<std::vector<glm::dvec3>> drape_line(const Terrain& terrain,
                                                std::span<const glm::dvec2> path,
                                                double tolerance) {
  if (!(tolerance >= 0)) fail("a drape's tolerance cannot be {}. Give metres, from 0.", tolerance);
  std::ranges::for_each(path, check_draped_point);
  // Part of the tolerance is left for the steps that were taken for rounding.
  const double allowed = std::max(tolerance - least_wall, 1e-9);
  std::vector<std::vector<glm::dvec3>> lines;
  for (size_t from = 0, to = 1; to < path.size(); ++to) {
    if (glm::distance(path[from], path[to]) <= 16 * rounding_slack(terrain)) continue;
    const SegmentProfile profile(terrain, path[from], path[to]);
    from = to;
    for (const std::vector<Station>& stations : profile.stretches()) {
      const glm::dvec3 first = profile.point(stations.front());
      if (lines.empty() || glm::dvec2(lines.back().back()) != glm::dvec2(first))
        lines.emplace_back();
      std::vector<glm::dvec3>& line = lines.back();
      if (line.empty() || std::abs(line.back().z - first.z) > least_wall) line.push_back(first);
      for (size_t i = 0; i + 1 < stations.size();) {
        i = farthest_station(stations, i, allowed);
        line.push_back(profile.point(stations[i]));
      }
    }
  }
  return lines;
}

}  // namespace talus
