#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "core/plan_cross.h"
#include "formats/mesh_tile.h"
#include "talus/core/box.h"

namespace talus::checks {

/// Triangles in doubles, in no order, which may overlap or stand upright.
struct TriangleSet {
  std::vector<glm::dvec3> positions;
  std::vector<glm::uvec3> triangles;

  [[nodiscard]] std::array<glm::dvec3, 3> corners(size_t triangle) const {
    const glm::uvec3 t = triangles[triangle];
    return {positions[t.x], positions[t.y], positions[t.z]};
  }
  /// Appends those of some other triangles whose bounds meet `box`, with the vertices they use.
  void add_within(std::span<const glm::dvec3> from, std::span<const glm::uvec3> faces,
                  const Box2& box);
};

[[nodiscard]] TriangleSet triangles_of(const MeshTile& tile, const Box2& box);

/// Answers questions about the triangles over a box. It shares no code with the cooks, so that it
/// cannot share their mistakes.
class Surface {
 public:
  /// `set` must outlive this object.
  Surface(const TriangleSet& set, const Box2& box);

  [[nodiscard]] const TriangleSet& set() const { return set_; }

  /// Calls `visit` with the height and the number of each triangle that lies over `point`.
  template <class Visit>
  void heights_at(glm::dvec2 point, Visit visit) const {
    const glm::ivec2 cell = cell_of(point);
    for (const uint32_t triangle : members(cell.y, cell.x, cell.x)) {
      const double height = height_on(triangle, point);
      if (!std::isnan(height)) visit(height, triangle);
    }
  }
  /// The greatest of those heights, or minus infinity.
  [[nodiscard]] double top_at(glm::dvec2 point) const;
  /// The least vertical distance from `point` to them, or infinity.
  [[nodiscard]] double gap_at(const glm::dvec3& point) const;
  /// The same where no triangles overlap. `hint` is the triangle that is tried first.
  [[nodiscard]] double sheet_gap_at(const glm::dvec3& point, uint32_t& hint) const;
  /// The least vertical distance to any point at most `reach` away along x and y, or infinity. It
  /// may stop at the first that is within `enough`.
  [[nodiscard]] double gap_within(const glm::dvec3& point, double reach, double enough = 0) const;
  /// The greatest height at most `reach` from `point` along x and y, or minus infinity.
  [[nodiscard]] double top_within(glm::dvec2 point, double reach) const;

  /// Appends the fractions of the way from `from` to `to` at which an edge crosses it in plan.
  void add_crossings(glm::dvec2 from, glm::dvec2 to, std::vector<double>& fractions) const;

  /// Calls `visit` with every triangle that may meet `area`, perhaps repeatedly, until it is false.
  template <class Visit>
  void triangles_near(const Box2& area, Visit visit) const {
    const glm::ivec2 first = cell_of(area.low);
    const glm::ivec2 last = cell_of(area.high);
    for (int row = first.y; row <= last.y; ++row) {
      for (const uint32_t triangle : members(row, first.x, last.x)) {
        if (!visit(triangle)) return;
      }
    }
  }

 private:
  [[nodiscard]] glm::ivec2 cell_of(glm::dvec2 point) const {
    return glm::clamp((point - box_.low) * cells_per_unit_, 0.0, side_ - 1.0);
  }
  [[nodiscard]] std::span<const uint32_t> members(int row, int first, int last) const {
    const size_t start = static_cast<size_t>(row) * side_;
    return {members_.data() + starts_[start + first], members_.data() + starts_[start + last + 1]};
  }
  /// NaN outside the triangle, and for one that is a line in plan.
  [[nodiscard]] double height_on(uint32_t triangle, glm::dvec2 point) const {
    const glm::uvec3 t = set_.triangles[triangle];
    const glm::dvec3& a = set_.positions[t.x];
    const glm::dvec3& b = set_.positions[t.y];
    const glm::dvec3& c = set_.positions[t.z];
    const double for_a = plan_cross(glm::dvec2(b) - point, glm::dvec2(c) - point);
    const double for_b = plan_cross(glm::dvec2(c) - point, glm::dvec2(a) - point);
    const double for_c = plan_cross(glm::dvec2(a) - point, glm::dvec2(b) - point);
    const double least = std::min({for_a, for_b, for_c});
    const double most = std::max({for_a, for_b, for_c});
    if ((least < 0 && most > 0) || (least == 0 && most == 0)) return NAN;
    // For a triangle that is a line in plan, the three products are only rounding noise, and their
    // signs may agree far beyond the line's ends.
    const glm::dvec2 u(b - a);
    const glm::dvec2 v(c - a);
    if (std::abs(plan_cross(u, v)) <= 1e-9 * (glm::dot(u, u) + glm::dot(v, v))) return NAN;
    return a.z + (for_b * (b.z - a.z) + for_c * (c.z - a.z)) / (for_a + for_b + for_c);
  }
  /// Calls `visit(row, first, last)` for the cells that the outline through `corners` may cover.
  template <class Visit>
  void rows_under(std::span<const glm::dvec2> corners, Visit visit) const;

  const TriangleSet& set_;
  Box2 box_;
  int side_ = 1;
  glm::dvec2 cells_per_unit_{0};
  /// Cell i has the triangles from members_[starts_[i]] up to members_[starts_[i + 1]].
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> members_;
};

}  // namespace talus::checks
