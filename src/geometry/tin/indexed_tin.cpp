#include "geometry/tin/indexed_tin.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>
#include <numeric>

#include "core/plan_cross.h"

namespace talus {
namespace {

constexpr int slot_count = 1 << 14;

}  // namespace

int IndexedTin::slot_of(double coordinate) const {
  return std::clamp(static_cast<int>(coordinate * slots_per_unit_), 0, slot_count - 1);
}

template <class Item, class List>
IndexedTin::Bins<Item> IndexedTin::binned(List list) const {
  std::vector<glm::ivec2> places(vertices_.size());
  for (size_t i = 0; i < places.size(); ++i)
    places[i] = {column_of(vertices_[i].x), row_of(vertices_[i].y)};
  const auto for_each_entry = [&](auto visit) {
    list([&](const Item& item, uint32_t a, uint32_t b, uint32_t c) {
      const glm::ivec2 low = glm::min(places[a], glm::min(places[b], places[c]));
      const glm::ivec2 high = glm::max(places[a], glm::max(places[b], places[c]));
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) visit(y * bins_across_ + x, item);
      }
    });
  };
  Bins<Item> bins{std::vector<uint32_t>(static_cast<size_t>(bins_across_) * bins_across_ + 2)};
  for_each_entry([&bins](int bin, const Item&) { ++bins.starts[bin + 2]; });
  std::partial_sum(bins.starts.begin(), bins.starts.end(), bins.starts.begin());
  bins.items.resize(bins.starts.back());
  for_each_entry([&bins](int bin, const Item& item) { bins.items[bins.starts[bin + 1]++] = item; });
  return bins;
}

IndexedTin::IndexedTin(std::vector<glm::dvec3> vertices, std::vector<uint32_t> indices, double side)
    : vertices_(std::move(vertices)),
      indices_(std::move(indices)),
      bins_across_(1 + static_cast<int>(std::sqrt(static_cast<double>(vertices_.size())))),
      slots_per_unit_(slot_count / side) {
  for (int axis = 0; axis < 2; ++axis) {
    std::vector<uint32_t> counts(slot_count);
    for (const glm::dvec3& vertex : vertices_) ++counts[slot_of(vertex[axis])];
    bin_of_slot_[axis].resize(slot_count);
    for (size_t slot = 0, before = 0; slot < slot_count; before += counts[slot++]) {
      bin_of_slot_[axis][slot] =
          static_cast<uint16_t>(before * bins_across_ / (vertices_.size() + 1));
    }
  }
  triangles_ = binned<uint32_t>([this](auto add) {
    for (uint32_t i = 0; i < indices_.size(); i += 3)
      add(i, indices_[i], indices_[i + 1], indices_[i + 2]);
  });
  edges_ = binned<std::array<uint32_t, 2>>([this](auto add) {
    for (size_t i = 0; i < indices_.size(); ++i) {
      const uint32_t from = indices_[i];
      const uint32_t to = indices_[i % 3 == 2 ? i - 2 : i + 1];
      // An inner edge comes once in each direction. The rims of the pieces run along the axes.
      const bool along_axis =
          vertices_[from].x == vertices_[to].x || vertices_[from].y == vertices_[to].y;
      if (from < to || along_axis) add({from, to}, from, to, to);
    }
  });
}

IndexedTin::Location IndexedTin::locate(glm::dvec2 point) const {
  const int bin = row_of(point.y) * bins_across_ + column_of(point.x);
  Location best;
  double deepest = -std::numeric_limits<double>::infinity();
  for (uint32_t member = triangles_.starts[bin]; member < triangles_.starts[bin + 1] && deepest < 0;
       ++member) {
    const uint32_t* corners = &indices_[triangles_.items[member]];
    const glm::dvec3 from_point(point, 0);
    const glm::dvec3 a = vertices_[corners[0]] - from_point;
    const glm::dvec3 b = vertices_[corners[1]] - from_point;
    const glm::dvec3 c = vertices_[corners[2]] - from_point;
    const glm::dvec3 areas(plan_cross(b, c), plan_cross(c, a), plan_cross(a, b));
    const double depth = std::min({areas.x, areas.y, areas.z});
    if (depth <= deepest) continue;
    deepest = depth;
    const glm::dvec3 weights = areas / (areas.x + areas.y + areas.z);
    best = {{corners[0], corners[1], corners[2]},
            weights,
            glm::dot(weights, glm::dvec3(a.z, b.z, c.z))};
  }
  return best;
}

template <class Visit>
void IndexedTin::visit_crossings(const glm::dvec3& from, const glm::dvec3& to, Visit visit) const {
  const glm::dvec3 direction = to - from;
  const int west = column_of(std::min(from.x, to.x));
  const int east = column_of(std::max(from.x, to.x));
  const int north = row_of(std::max(from.y, to.y));
  for (int y = row_of(std::min(from.y, to.y)); y <= north; ++y) {
    const uint32_t end = edges_.starts[y * bins_across_ + east + 1];
    for (uint32_t member = edges_.starts[y * bins_across_ + west]; member < end; ++member) {
      const glm::dvec3 a = vertices_[edges_.items[member][0]] - from;
      const glm::dvec3 b = vertices_[edges_.items[member][1]] - from;
      const double side_a = plan_cross(direction, a);
      const double side_b = plan_cross(direction, b);
      const double side_from = plan_cross(a, b);
      const double side_to = side_from + side_a - side_b;
      // Each must have its ends on either side of the other. One test, as most edges fail it.
      if (std::max(side_a * side_b, side_from * side_to) >= 0) continue;
      const glm::dvec3 at = glm::mix(a, b, side_a / (side_a - side_b));
      const double gap = std::abs(side_from / (side_from - side_to) * direction.z - at.z);
      visit(Gap{gap, from + at});
    }
  }
}

IndexedTin::Gap IndexedTin::widest_crossing(const glm::dvec3& from, const glm::dvec3& to) const {
  Gap widest;
  visit_crossings(from, to, [&widest](const Gap& gap) {
    if (gap.size > widest.size) widest = gap;
  });
  return widest;
}

std::vector<IndexedTin::Gap> IndexedTin::crossings(const glm::dvec3& from,
                                                   const glm::dvec3& to) const {
  std::vector<Gap> gaps;
  visit_crossings(from, to, [&gaps](const Gap& gap) { gaps.push_back(gap); });
  return gaps;
}

}  // namespace talus
