#include "verify/surface.h"

#include <numeric>

namespace talus::checks {
namespace {

constexpr double no_gap_found = std::numeric_limits<double>::infinity();

Box2 plan_box_of(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return {glm::min(glm::min(a, b), c), glm::max(glm::max(a, b), c)};
}

/// The lowest and highest point of the triangle within a square. Low is above high if there is
/// none.
std::pair<double, double> heights_in_square(const std::array<glm::dvec3, 3>& triangle,
                                            glm::dvec2 centre, double reach) {
  std::pair<double, double> range{no_gap_found, -no_gap_found};
  if (!plan_box_of(triangle[0], triangle[1], triangle[2]).grown(reach).contains(centre))
    return range;
  // Room for rounding to make the outline cross each side more than twice.
  std::array<glm::dvec3, 48> outline;
  std::array<glm::dvec3, 48> cut;
  size_t count = 0;
  for (const glm::dvec3& corner : triangle) outline[count++] = corner - glm::dvec3(centre, 0);
  for (int side = 0; side < 4; ++side) {
    const auto inside_by = [&](const glm::dvec3& p) {
      return reach + (side < 2 ? p[side] : -p[side - 2]);
    };
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
      const glm::dvec3& from = outline[i];
      const glm::dvec3& to = outline[i + 1 == count ? 0 : i + 1];
      if (inside_by(from) >= 0) cut[kept++] = from;
      if ((inside_by(from) >= 0) != (inside_by(to) >= 0)) {
        cut[kept++] = from + (to - from) * (inside_by(from) / (inside_by(from) - inside_by(to)));
      }
    }
    std::copy_n(cut.begin(), kept, outline.begin());
    count = kept;
  }
  for (const glm::dvec3& p : std::span(outline).first(count)) {
    range = {std::min(range.first, p.z), std::max(range.second, p.z)};
  }
  return range;
}

}  // namespace

void TriangleSet::add_within(std::span<const glm::dvec3> from, std::span<const glm::uvec3> faces,
                             const Box2& box) {
  std::vector<uint32_t> numbers(from.size(), UINT32_MAX);
  for (glm::uvec3 face : faces) {
    if (!box.intersects(plan_box_of(from[face.x], from[face.y], from[face.z]))) continue;
    for (int i = 0; i < 3; ++i) {
      uint32_t& number = numbers[face[i]];
      if (number == UINT32_MAX) {
        number = static_cast<uint32_t>(positions.size());
        positions.push_back(from[face[i]]);
      }
      face[i] = number;
    }
    triangles.push_back(face);
  }
}

TriangleSet triangles_of(const MeshTile& tile, const Box2& box) {
  TriangleSet set{vertex_positions(tile, box)};
  set.triangles.reserve(tile.triangle_count());
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    set.triangles.emplace_back(tile.indices[i], tile.indices[i + 1], tile.indices[i + 2]);
  }
  return set;
}

template <class Visit>
void Surface::rows_under(std::span<const glm::dvec2> corners, Visit visit) const {
  Box2 bounds;
  for (const glm::dvec2 corner : corners) bounds.add(corner);
  if (!bounds.intersects(box_)) return;
  const glm::ivec2 first = cell_of(bounds.low);
  const glm::ivec2 last = cell_of(bounds.high);
  const bool is_small = std::min(last.x - first.x, last.y - first.y) < 2;
  for (int row = first.y; row <= last.y; ++row) {
    if (is_small) {
      visit(row, first.x, last.x);
      continue;
    }
    // Long, slanting triangles would otherwise fill their whole box. The margins cover rounding.
    const double south = box_.low.y + (row - 0.01) / cells_per_unit_.y;
    const double north = box_.low.y + (row + 1.01) / cells_per_unit_.y;
    Box2 strip;
    for (size_t i = 0; i < corners.size(); ++i) {
      const glm::dvec2 a = corners[i];
      const glm::dvec2 b = corners[(i + 1) % corners.size()];
      if (a.y >= south && a.y <= north) strip.add(a);
      for (const double y : {south, north}) {
        if ((a.y < y) != (b.y < y)) strip.add(a + (b - a) * ((y - a.y) / (b.y - a.y)));
      }
    }
    strip = strip.grown(0.01 / cells_per_unit_.x);
    if (!strip.empty()) visit(row, cell_of(strip.low).x, cell_of(strip.high).x);
  }
}

Surface::Surface(const TriangleSet& set, const Box2& box) : set_(set), box_(box) {
  std::vector<uint32_t> inside;
  for (uint32_t i = 0; i < set.triangles.size(); ++i) {
    const auto [a, b, c] = set.corners(i);
    if (box.intersects(plan_box_of(a, b, c))) inside.push_back(i);
  }
  side_ = std::max(1, static_cast<int>(std::sqrt(static_cast<double>(inside.size()))));
  cells_per_unit_ = static_cast<double>(side_) / glm::max(box.size(), 1e-12);
  const auto each_cell = [this](uint32_t triangle, auto visit) {
    const auto [a, b, c] = set_.corners(triangle);
    rows_under(std::array<glm::dvec2, 3>{a, b, c}, [&](int row, int first, int last) {
      for (int column = first; column <= last; ++column)
        visit(static_cast<size_t>(row) * side_ + column);
    });
  };
  // Each cell's end is counted first, and filling it backwards leaves its start.
  starts_.assign(static_cast<size_t>(side_) * side_ + 1, 0);
  for (const uint32_t triangle : inside) each_cell(triangle, [&](size_t cell) { ++starts_[cell]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (const uint32_t triangle : inside) {
    each_cell(triangle, [&](size_t cell) { members_[--starts_[cell]] = triangle; });
  }
}

double Surface::top_at(glm::dvec2 point) const {
  double top = -no_gap_found;
  heights_at(point, [&top](double height, uint32_t) { top = std::max(top, height); });
  return top;
}

double Surface::gap_at(const glm::dvec3& point) const {
  double gap = no_gap_found;
  heights_at(point,
             [&](double height, uint32_t) { gap = std::min(gap, std::abs(height - point.z)); });
  return gap;
}

double Surface::sheet_gap_at(const glm::dvec3& point, uint32_t& hint) const {
  double height = hint < set_.triangles.size() ? height_on(hint, point) : NAN;
  if (!std::isnan(height)) return std::abs(height - point.z);
  const glm::ivec2 cell = cell_of(point);
  for (const uint32_t triangle : members(cell.y, cell.x, cell.x)) {
    height = height_on(triangle, point);
    if (std::isnan(height)) continue;
    hint = triangle;
    return std::abs(height - point.z);
  }
  return no_gap_found;
}

double Surface::gap_within(const glm::dvec3& point, double reach, double enough) const {
  double gap = no_gap_found;
  triangles_near(Box2{point, point}.grown(reach), [&](uint32_t triangle) {
    const auto [low, high] = heights_in_square(set_.corners(triangle), point, reach);
    gap = std::min(gap, std::max({low - point.z, point.z - high, 0.0}));
    return gap > enough;
  });
  return gap;
}

double Surface::top_within(glm::dvec2 point, double reach) const {
  double top = -no_gap_found;
  triangles_near(Box2{point, point}.grown(reach), [&](uint32_t triangle) {
    top = std::max(top, heights_in_square(set_.corners(triangle), point, reach).second);
    return true;
  });
  return top;
}

void Surface::add_crossings(glm::dvec2 from, glm::dvec2 to, std::vector<double>& fractions) const {
  const glm::dvec2 along = to - from;
  rows_under(std::array{from, to}, [&](int row, int first, int last) {
    for (const uint32_t triangle : members(row, first, last)) {
      const std::array<glm::dvec3, 3> corners = set_.corners(triangle);
      for (size_t i = 0; i < 3; ++i) {
        const glm::dvec2 a = glm::dvec2(corners[i]) - from;
        const glm::dvec2 b = glm::dvec2(corners[i == 2 ? 0 : i + 1]) - from;
        const double side_a = plan_cross(along, a);
        const double side_b = plan_cross(along, b);
        if ((side_a < 0) == (side_b < 0)) continue;
        // The same bits from both faces of an edge, so that repeats can be dropped.
        const double fraction = plan_cross(a, b) / (side_b - side_a);
        if (fraction > 0 && fraction < 1) fractions.push_back(fraction);
      }
    }
  });
}

}  // namespace talus::checks
