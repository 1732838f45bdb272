#pragma once

#include <algorithm>
#include <glm/geometric.hpp>
#include <vector>

#include "core/hash.h"
#include "core/plan_cross.h"
#include "geometry/coverage/canvas.h"
#include "talus/core/grid.h"
#include "world/solids/facet.h"
#include "world/world_rules.h"

namespace talus {

/// Some samples of the ground as it is being shaped.
struct GroundPatch {
  SampleWindow window;
  Grid<float> heights;
  /// 1 under water and on pads, which later side slopes leave alone.
  Grid<uint8_t> held;
};

/// One pass over the ground. All levels are settled beforehand, so a sample's new height depends on
/// no other sample. Safe to use from several threads.
class GroundWork {
 public:
  GroundWork() = default;
  GroundWork(const GroundWork&) = delete;
  GroundWork& operator=(const GroundWork&) = delete;
  virtual ~GroundWork() = default;

  virtual void apply(GroundPatch& patch) const = 0;
  /// Changes when what `apply` does inside the box does.
  [[nodiscard]] virtual uint64_t fingerprint(const Box2& box, uint64_t seed) const = 0;
};

/// No side slope reaches farther than this from a shoulder, in metres.
inline constexpr double widest_slope = 80;

/// The ground along a segment, level from side to side.
struct Strip {
  glm::dvec3 a;
  glm::dvec3 b;
  double half = 0;
  /// Metres more on each side that stay level, so that every quad under the edge is level too.
  double shoulder = 0;
  double cut_slope = 0;
  double fill_slope = 0;
  /// Metres beyond the edge over which the ground blends back, or negative for side slopes.
  double blend = -1;

  Strip(const glm::dvec3& from, const glm::dvec3& to, double half_width, double level_beside,
        const Banks& banks)
      : a(from),
        b(to),
        half(half_width),
        shoulder(std::min(level_beside, banks.blend.value_or(INFINITY) / 2)),
        cut_slope(banks.cut_slope),
        fill_slope(banks.fill_slope),
        blend(banks.blend.value_or(-1)) {}

  [[nodiscard]] double reach() const {
    return half + (blend < 0 ? shoulder + widest_slope : blend);
  }
  /// From its middle to where its bank begins.
  [[nodiscard]] double level_half() const { return half + (blend < 0 ? shoulder : 0); }
  [[nodiscard]] Box2 box() const { return Box2{glm::min(a, b), glm::max(a, b)}.grown(reach()); }

  /// Calls `visit(x, y, metres, level)` for each sample within `beside` metres of its edge. Inside
  /// the edge, `metres` is negative.
  template <class Visit>
  void visit_samples(const SampleWindow& window, double beside, Visit visit) const {
    window.visit_near(a, b, half + beside, [&](int y, int first_x, int last_x) {
      for (int x = first_x; x <= last_x; ++x) {
        const glm::dvec2 point = window.position({x, y});
        const glm::dvec3 foot = a + (b - a) * nearest_along(a, b, point);
        const double metres = glm::distance(point, glm::dvec2(foot)) - half;
        if (metres <= beside) visit(x, y, metres, foot.z);
      }
    });
  }
};

/// A triangle of the ground, counter-clockwise.
struct GroundFace {
  Corners3 corners;

  [[nodiscard]] Box2 box() const {
    Box2 bounds;
    for (const glm::dvec3& corner : corners) bounds.add(glm::dvec2(corner));
    return bounds;
  }

  /// Calls `visit(x, y, level)` for each sample on it.
  template <class Visit>
  void visit_samples(const SampleWindow& window, Visit visit) const {
    constexpr double slack = 1e-6;
    const Box2 bounds = box().grown(slack);
    const glm::dvec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (normal.z < 1e-6) return;
    const auto [first_y, last_y] = window.between(1, bounds.low.y, bounds.high.y);
    for (int y = first_y; y <= last_y; ++y) {
      const double north = window.position({0, y}).y;
      glm::dvec2 span(bounds.low.x, bounds.high.x);
      for (size_t i = 0; i < 3; ++i) {
        const glm::dvec3& from = corners[i];
        const glm::dvec3 edge = corners[(i + 1) % 3] - from;
        if (std::abs(edge.y) < slack) continue;
        const double east = from.x + edge.x * (north - from.y) / edge.y;
        span = edge.y < 0 ? glm::dvec2(std::max(span.x, east - slack), span.y)
                          : glm::dvec2(span.x, std::min(span.y, east + slack));
      }
      const auto [first_x, last_x] = window.between(0, span.x, span.y);
      for (int x = first_x; x <= last_x; ++x) {
        const glm::dvec2 from_first = window.position({x, y}) - glm::dvec2(corners[0]);
        visit(x, y, corners[0].z - glm::dot(from_first, glm::dvec2(normal)) / normal.z);
      }
    }
  }
};

/// Strips or faces, to be found by place. They must be all doubles, since their bytes are hashed.
template <class Item>
class PlacedItems {
 public:
  explicit PlacedItems(std::vector<Item> items) : items_(std::move(items)) {
    std::vector<Box2> boxes;
    boxes.reserve(items_.size());
    for (const Item& item : items_) boxes.push_back(item.box());
    index_ = BoxIndex(boxes);
  }

  [[nodiscard]] std::vector<const Item*> near(const Box2& box) const {
    std::vector<const Item*> found;
    for (const uint32_t position : index_.touching(box)) found.push_back(&items_[position]);
    return found;
  }
  [[nodiscard]] uint64_t fingerprint(const Box2& box, uint64_t seed) const {
    for (const Item* item : near(box)) seed = hash_value(*item, seed);
    return hash_number(0, seed);
  }

 private:
  std::vector<Item> items_;
  BoxIndex index_;
};

}  // namespace talus
