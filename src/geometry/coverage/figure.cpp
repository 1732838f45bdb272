#include "geometry/coverage/figure.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>

namespace talus {
namespace {

constexpr size_t figure_run_segments = 16;
constexpr size_t box_index_leaf = 8;

bool winds_anticlockwise(std::span<const glm::dvec2> ring) {
  double twice_area = 0;
  for (size_t i = 2; i < ring.size(); ++i) {
    const glm::dvec2 a = ring[i - 1] - ring[0];
    const glm::dvec2 b = ring[i] - ring[0];
    twice_area += a.x * b.y - a.y * b.x;
  }
  return twice_area > 0;
}

}  // namespace

Figure Figure::area(std::span<const std::vector<glm::dvec2>> rings, double reach) {
  Figure figure(true, reach);
  for (const std::vector<glm::dvec2>& ring : rings) {
    if (ring.size() < 3) continue;
    const size_t first = figure.points_.size();
    if (winds_anticlockwise(ring) == (&ring == rings.data())) {
      figure.points_.insert(figure.points_.end(), ring.begin(), ring.end());
    } else {
      figure.points_.insert(figure.points_.end(), ring.rbegin(), ring.rend());
    }
    const glm::dvec2 start = figure.points_[first];
    if (figure.points_.back() != start) figure.points_.push_back(start);
    figure.add_runs(first);
  }
  return figure;
}

Figure Figure::line(std::span<const glm::dvec2> points, double reach) {
  Figure figure(false, reach);
  figure.points_.assign(points.begin(), points.end());
  if (points.size() == 1) figure.points_.push_back(points[0]);
  figure.add_runs(0);
  return figure;
}

void Figure::add_runs(size_t first) {
  for (; first + 1 < points_.size(); first += figure_run_segments) {
    const size_t last = std::min(first + figure_run_segments, points_.size() - 1);
    Run run{static_cast<uint32_t>(first), static_cast<uint32_t>(last), {}};
    for (size_t i = first; i <= last; ++i) run.box.add(points_[i]);
    box_.add(run.box.grown(reach_));
    runs_.push_back(run);
  }
}

bool Figure::encloses(glm::dvec2 point) const {
  if (!filled_) return false;
  bool inside = false;
  for (const Run& run : runs_) {
    if (point.y < run.box.low.y || point.y > run.box.high.y || point.x < run.box.low.x) continue;
    if (point.x > run.box.high.x) {
      inside ^= (points_[run.first].y > point.y) != (points_[run.last].y > point.y);
      continue;
    }
    for (uint32_t i = run.first; i < run.last; ++i) {
      const glm::dvec2 a = points_[i];
      const glm::dvec2 b = points_[i + 1];
      if ((a.y > point.y) == (b.y > point.y)) continue;
      inside ^= a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) < point.x;
    }
  }
  return inside;
}

bool Figure::covers(glm::dvec2 point) const {
  if (!box_.contains(point)) return false;
  if (encloses(point)) return true;
  if (reach_ <= 0) return false;
  for (const Run& run : runs_) {
    if (!run.box.grown(reach_).contains(point)) continue;
    for (uint32_t i = run.first; i < run.last; ++i) {
      const glm::dvec2 a = points_[i];
      const glm::dvec2 b = points_[i + 1];
      const glm::dvec2 gap = point - a - (b - a) * nearest_along(a, b, point);
      if (glm::dot(gap, gap) <= reach_ * reach_) return true;
    }
  }
  return false;
}

BoxIndex::BoxIndex(std::span<const Box2> boxes)
    : nodes_(2 * std::bit_ceil(boxes.size() / box_index_leaf + 1)) {
  for (size_t i = 0; i < boxes.size(); ++i) {
    if (!boxes[i].empty()) items_.push_back({boxes[i], static_cast<uint32_t>(i)});
  }
  build(1, items_);
}

void BoxIndex::build(size_t node, std::span<Item> items) {
  Box2& bounds = nodes_[node];
  for (const Item& item : items) bounds.add(item.box);
  if (items.size() <= box_index_leaf) return;
  const int axis = bounds.size().x > bounds.size().y ? 0 : 1;
  const size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<ptrdiff_t>(half), {},
                           [axis](const Item& item) { return item.box.centre()[axis]; });
  build(2 * node, items.first(half));
  build(2 * node + 1, items.subspan(half));
}

std::vector<uint32_t> BoxIndex::touching(const Box2& box) const {
  std::vector<uint32_t> found;
  if (!items_.empty()) collect(1, items_, box, found);
  std::ranges::sort(found);
  return found;
}

void BoxIndex::collect(size_t node, std::span<const Item> items, const Box2& box,
                       std::vector<uint32_t>& found) const {
  if (!nodes_[node].intersects(box)) return;
  if (items.size() > box_index_leaf) {
    collect(2 * node, items.first(items.size() / 2), box, found);
    collect(2 * node + 1, items.subspan(items.size() / 2), box, found);
    return;
  }
  for (const Item& item : items) {
    if (item.box.intersects(box)) found.push_back(item.position);
  }
}

}  // namespace talus
