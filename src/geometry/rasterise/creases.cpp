#include "geometry/rasterise/creases.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <tuple>

#include "geometry/mesh/buckets.h"
#include "geometry/rasterise/top_surface.h"

namespace talus {
namespace {

/// In samples. Nearer than this to a wall's top, its foot is not kept.
constexpr double wall_clearance = 0.5;

using Corners = std::array<glm::dvec3, 3>;

bool comes_before(const glm::dvec3& a, const glm::dvec3& b) {
  return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
}

glm::dvec3 normal_of(const Corners& face) {
  return glm::cross(face[1] - face[0], face[2] - face[0]);
}

bool is_wall(const Corners& face) {
  const glm::dvec3 normal = normal_of(face);
  return glm::length(glm::dvec2(normal)) >= steepest_ground * std::abs(normal.z);
}

void add_edge(glm::dvec3 from, glm::dvec3 to, const Box2& box, std::vector<glm::dvec3>& points) {
  if (box.contains(from)) points.push_back(from);
  // Both faces of an edge must come to the very same points.
  if (comes_before(to, from)) std::swap(from, to);
  for (int axis = 0; axis < 2; ++axis) {
    const double low = std::max(std::min(from[axis], to[axis]), box.low[axis] - 1);
    const double high = std::min(std::max(from[axis], to[axis]), box.high[axis] + 1);
    for (int64_t line = std::llround(std::floor(low)) + 1; static_cast<double>(line) < high;
         ++line) {
      const double share = (static_cast<double>(line) - from[axis]) / (to[axis] - from[axis]);
      const glm::dvec3 crossing = from + (to - from) * share;
      if (box.contains(crossing)) points.push_back(crossing);
    }
  }
}

/// The point of the face that is nearest in plan.
glm::dvec3 nearest_on(const Corners& face, glm::dvec2 place) {
  const glm::dvec3 normal = normal_of(face);
  bool inside = true;
  glm::dvec3 nearest = face[0];
  for (size_t i = 0; i < 3; ++i) {
    const glm::dvec3 edge = face[(i + 1) % 3] - face[i];
    const glm::dvec2 along = edge;
    const glm::dvec2 offset = place - glm::dvec2(face[i]);
    inside = inside && (along.x * offset.y - along.y * offset.x) * normal.z >= 0;
    const glm::dvec3 foot =
        face[i] + edge * std::clamp(glm::dot(offset, along) / glm::dot(along, along), 0.0, 1.0);
    if (glm::distance(glm::dvec2(foot), place) < glm::distance(glm::dvec2(nearest), place))
      nearest = foot;
  }
  if (!inside) return nearest;
  return {place, glm::dot(normal, face[0] - glm::dvec3(place, 0)) / normal.z};
}

/// Whether the face lies over the point, or close beside it at the top of a wall.
bool hides(const Corners& face, const glm::dvec3& point) {
  constexpr double rounding = 1e-4;
  const glm::dvec3 offset = nearest_on(face, point) - point;
  const double apart = glm::length(glm::dvec2(offset));
  return apart < wall_clearance && offset.z > steepest_ground * (apart + rounding);
}

struct CreasePoints {
  std::vector<glm::dvec3> visible;
  std::vector<glm::dvec3> hidden;
};

CreasePoints crease_points(std::span<const glm::dvec3> positions,
                           std::span<const glm::uvec3> triangles, const Box2& box) {
  std::vector<Corners> faces;
  std::vector<glm::dvec3> points;
  for (const glm::uvec3 triangle : triangles) {
    const Corners face{positions[triangle.x], positions[triangle.y], positions[triangle.z]};
    if (is_wall(face)) continue;
    faces.push_back(face);
    for (size_t i = 0; i < 3; ++i) add_edge(face[i], face[(i + 1) % 3], box, points);
  }
  std::ranges::sort(points, comes_before);
  points.erase(std::unique(points.begin(), points.end()), points.end());

  constexpr double bin_size = 4;
  const auto bin_of = [&box](glm::dvec2 place) {
    return glm::ivec2((glm::clamp(place, box.low, box.high) - box.low) / bin_size);
  };
  const glm::ivec2 bins = bin_of(box.high) + 1;
  const Buckets<size_t> near(
      points.size(), static_cast<size_t>(bins.x) * bins.y,
      [&](size_t i) { return bin_of(points[i]).y * bins.x + bin_of(points[i]).x; },
      [](size_t i) { return i; });
  std::vector<bool> hidden(points.size());
  for (const Corners& face : faces) {
    Box2 reach;
    for (const glm::dvec3& corner : face) reach.add(glm::dvec2(corner));
    reach = reach.grown(wall_clearance);
    const glm::ivec2 first = bin_of(reach.low);
    const glm::ivec2 last = bin_of(reach.high);
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) {
        for (const size_t i : near[y * bins.x + x]) {
          if (reach.contains(points[i]) && hides(face, points[i])) hidden[i] = true;
        }
      }
    }
  }

  CreasePoints sorted;
  for (size_t i = 0; i < points.size(); ++i)
    (hidden[i] ? sorted.hidden : sorted.visible).push_back(points[i]);
  return sorted;
}

/// A square of the grid by its row and column.
using GridSquare = std::pair<int, int>;

GridSquare square_under(const glm::dvec3& point) {
  return {static_cast<int>(std::floor(point.y)), static_cast<int>(std::floor(point.x))};
}

/// The samples of a box, which tell what lies between them unseen.
class SeenHeights {
 public:
  SeenHeights(std::span<const glm::dvec3> positions, std::span<const glm::uvec3> triangles,
              const Box2& box, double tolerance)
      : first_(box.low), tolerance_(tolerance) {
    TopSurface top({0, 0}, {1, 1}, first_, glm::ivec2(box.size()) + 1);
    top.add(positions, triangles);
    heights_ = std::move(top).take();
  }

  [[nodiscard]] bool misses(const glm::dvec3& point) const {
    const glm::ivec2 at = glm::ivec2(glm::floor(point)) - first_;
    if (at.x + 1 >= heights_.width() || at.y + 1 >= heights_.height()) return false;
    bool above_all = true;
    bool below_all = true;
    for (int corner = 0; corner < 4; ++corner) {
      const double rise = point.z - heights_(at.x + (corner & 1), at.y + (corner >> 1));
      above_all = above_all && rise > tolerance_;
      below_all = below_all && rise < -tolerance_;
    }
    return above_all || below_all;
  }

  /// Whether the way from the nearest sample to a point in the box is as steep as a wall.
  [[nodiscard]] bool is_sheer_to(const glm::dvec3& point) const {
    const glm::dvec2 nearest = glm::round(glm::dvec2(point));
    const glm::ivec2 at = glm::ivec2(nearest) - first_;
    return std::abs(point.z - heights_(at.x, at.y)) >=
           steepest_ground * glm::distance(glm::dvec2(point), nearest);
  }

 private:
  glm::ivec2 first_;
  double tolerance_;
  Grid<float> heights_;
};

/// The squares in which the top or the foot of a wall is missed, each with the triangles over it.
std::map<GridSquare, std::vector<glm::uvec3>> doubtful_squares(
    std::span<const glm::dvec3> positions, std::span<const glm::uvec3> triangles, const Box2& box,
    const CreasePoints& creases, const SeenHeights& seen) {
  const auto corners_of = [&](glm::uvec3 triangle) {
    return Corners{positions[triangle.x], positions[triangle.y], positions[triangle.z]};
  };
  // A step need not have a face of its own.
  std::vector<glm::dvec3> on_walls = creases.hidden;
  std::ranges::copy_if(creases.visible, std::back_inserter(on_walls),
                       [&seen](const glm::dvec3& point) { return seen.is_sheer_to(point); });
  for (const glm::uvec3 triangle : triangles) {
    const Corners face = corners_of(triangle);
    for (size_t i = 0; i < 3 && is_wall(face); ++i)
      add_edge(face[i], face[(i + 1) % 3], box, on_walls);
  }
  std::map<GridSquare, std::vector<glm::uvec3>> squares;
  for (const glm::dvec3& point : on_walls) {
    if (seen.misses(point)) squares[square_under(point)];
  }
  if (squares.empty()) return squares;
  for (const glm::uvec3 triangle : triangles) {
    Box2 plan;
    for (const glm::dvec3& corner : corners_of(triangle)) plan.add(glm::dvec2(corner));
    plan = plan.intersection(box);
    if (plan.empty()) continue;
    const auto [south, west] = square_under({plan.low, 0});
    const auto [north, east] = square_under({plan.high, 0});
    for (int row = south; row <= north; ++row) {
      const auto end = squares.upper_bound({row, east});
      for (auto square = squares.lower_bound({row, west}); square != end; ++square)
        square->second.push_back(triangle);
    }
  }
  return squares;
}

/// The top surface at the middles of a square's parts.
std::vector<glm::dvec3> fine_samples(std::span<const glm::dvec3> positions,
                                     std::span<const glm::uvec3> triangles, GridSquare square) {
  constexpr int parts = 16;
  const glm::dvec2 first = glm::dvec2(square.second, square.first) + 0.5 / parts;
  TopSurface top(first, glm::dvec2(1.0 / parts), {0, 0}, {parts, parts});
  for (const glm::uvec3 triangle : triangles) {
    const Corners face{positions[triangle.x], positions[triangle.y], positions[triangle.z]};
    top.add(face, std::array{glm::uvec3(0, 1, 2)});
  }
  const Grid<float> heights = std::move(top).take();
  std::vector<glm::dvec3> points;
  for (int y = 0; y < parts; ++y) {
    for (int x = 0; x < parts; ++x) {
      if (!std::isnan(heights(x, y)))
        points.emplace_back(first + glm::dvec2(x, y) / double{parts}, heights(x, y));
    }
  }
  return points;
}

}  // namespace

MissedPoints missed_points(std::span<const glm::dvec3> positions,
                           std::span<const glm::uvec3> triangles, const Box2& box,
                           double tolerance) {
  CreasePoints creases = crease_points(positions, triangles, box);
  const SeenHeights seen(positions, triangles, box, tolerance);
  auto squares = doubtful_squares(positions, triangles, box, creases, seen);
  MissedPoints missed{std::move(creases.visible)};
  std::erase_if(squares, [&](const auto& square) {
    const std::vector<glm::dvec3> points = fine_samples(positions, square.second, square.first);
    const auto is_missed = [&](const glm::dvec3& point) { return seen.misses(point); };
    if (std::ranges::none_of(points, is_missed)) return true;
    missed.narrows.insert(missed.narrows.end(), points.begin(), points.end());
    return false;
  });
  // There a crease could lie as near as it likes to a sample across a wall.
  std::erase_if(missed.creases,
                [&](const glm::dvec3& point) { return squares.contains(square_under(point)); });
  return missed;
}

}  // namespace talus
