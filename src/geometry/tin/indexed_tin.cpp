#include "geometry/tin/indexed_tin.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <limits>
#include <numeric>

namespace talus {
namespace {

double plan_cross(glm::dvec2 a, glm::dvec2 b) { return a.x * b.y - a.y * b.x; }

}  // namespace

IndexedTin::IndexedTin(std::vector<glm::dvec3> vertices, std::vector<uint32_t> indices, double side)
    : vertices_(std::move(vertices)),
      indices_(std::move(indices)),
      bins_across_(1 + static_cast<int>(std::sqrt(static_cast<double>(vertices_.size())))),
      bins_per_unit_(bins_across_ / side),
      starts_(static_cast<size_t>(bins_across_) * bins_across_ + 2) {
  const auto for_each_entry = [this](auto visit) {
    for (uint32_t i = 0; i < indices_.size(); i += 3) {
      const glm::dvec2 a = vertices_[indices_[i]];
      const glm::dvec2 b = vertices_[indices_[i + 1]];
      const glm::dvec2 c = vertices_[indices_[i + 2]];
      const glm::ivec2 low = bin_of(glm::min(a, glm::min(b, c)));
      const glm::ivec2 high = bin_of(glm::max(a, glm::max(b, c)));
      for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) visit(y * bins_across_ + x, i);
      }
    }
  };
  for_each_entry([this](int bin, uint32_t) { ++starts_[bin + 2]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for_each_entry([this](int bin, uint32_t triangle) { members_[starts_[bin + 1]++] = triangle; });
}

glm::ivec2 IndexedTin::bin_of(glm::dvec2 point) const {
  return glm::clamp(glm::ivec2(point * bins_per_unit_), 0, bins_across_ - 1);
}

IndexedTin::Location IndexedTin::locate(glm::dvec2 point) const {
  const glm::ivec2 place = bin_of(point);
  const int bin = place.y * bins_across_ + place.x;
  Location best;
  double deepest = -std::numeric_limits<double>::infinity();
  for (uint32_t member = starts_[bin]; member < starts_[bin + 1] && deepest < 0; ++member) {
    const uint32_t* corners = &indices_[members_[member]];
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

IndexedTin::Gap IndexedTin::widest_crossing(const glm::dvec3& from, const glm::dvec3& to) const {
  const glm::dvec3 direction = to - from;
  const glm::dvec2 plan = direction;
  const glm::dvec2 to_fraction = plan / glm::dot(plan, plan);
  const glm::ivec2 low = bin_of(glm::min(from, to));
  const glm::ivec2 high = bin_of(glm::max(from, to));
  Gap widest;
  for (int y = low.y; y <= high.y; ++y) {
    const uint32_t end = starts_[y * bins_across_ + high.x + 1];
    for (uint32_t member = starts_[y * bins_across_ + low.x]; member < end; ++member) {
      const uint32_t* corners = &indices_[members_[member]];
      std::array<double, 3> sides{};
      for (int i = 0; i < 3; ++i) sides[i] = plan_cross(plan, vertices_[corners[i]] - from);
      // A line that enters a triangle also leaves it, by an edge that the next triangle enters by.
      for (int i = 0, before = 2; i < 3; before = i++) {
        if (!(sides[before] < 0 && sides[i] > 0)) continue;
        const glm::dvec3 at = glm::mix(vertices_[corners[before]], vertices_[corners[i]],
                                       sides[before] / (sides[before] - sides[i]));
        const double fraction = glm::dot(glm::dvec2(at - from), to_fraction);
        const double gap = std::abs(from.z + fraction * direction.z - at.z);
        if (gap > widest.size && fraction >= 0 && fraction <= 1) widest = {gap, at};
      }
    }
  }
  return widest;
}

}  // namespace talus
