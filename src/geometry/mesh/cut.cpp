#include "geometry/mesh/cut.h"

#include <cmath>
#include <unordered_map>

namespace talus {
namespace {

int64_t floor_divide(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

struct CutPoint {
  glm::ivec3 position;
  glm::dvec3 normal;
  /// The mesh's vertex, or `no_index` for a new point.
  uint32_t vertex;
  /// The edge of the face that leads on to the next point, or -1 for a grid line.
  int edge;
};

/// A triangle cut by four lines has at most seven corners.
struct CutPolygon {
  std::array<CutPoint, 8> points;
  size_t size = 0;
};

/// Clips one face to rectangles.
class FaceClipper {
 public:
  FaceClipper(const LatticeMesh& mesh, const Face& face, const CutOptions& options)
      : options_(options) {
    for (int i = 0; i < 3; ++i) {
      const uint32_t vertex = face.corners[i];
      whole_.points[whole_.size++] = {mesh.vertices[vertex], mesh.normals[vertex], vertex, i};
    }
  }

  [[nodiscard]] CutPolygon clip(const LatticeRect& rect) const {
    CutPolygon polygon = whole_;
    for (int axis = 0; axis < 2; ++axis) {
      clip(polygon, axis, rect.low[axis], 1);
      clip(polygon, axis, rect.high[axis], -1);
    }
    return polygon;
  }

 private:
  [[nodiscard]] bool is_line(int64_t value, int axis) const {
    return value % options_.cell == 0 || value == options_.area.low[axis] ||
           value == options_.area.high[axis];
  }

  /// Where an edge meets a line. The point is never rounded onto a line across that one, so it
  /// stays on the same side of every line as the exact point, and can be tested in its place.
  [[nodiscard]] CutPoint on_edge(int edge, int axis, int line) const {
    const CutPoint* from = &whole_.points[edge];
    const CutPoint* to = &whole_.points[(edge + 1) % 3];
    if (from->position[axis] > to->position[axis]) std::swap(from, to);
    const glm::i64vec3 span = glm::i64vec3(to->position) - glm::i64vec3(from->position);
    const int64_t part = int64_t{line} - from->position[axis];
    const int64_t whole = span[axis];
    CutPoint point{from->position, {}, no_index, edge};
    point.position[axis] = line;
    for (const int other : {1 - axis, 2}) {
      const int64_t below = floor_divide(span[other] * part, whole);
      const int64_t rest = span[other] * part - below * whole;
      const int64_t floor = from->position[other] + below;
      bool up = 2 * rest >= whole;
      if (other != 2 && rest != 0 && is_line(floor + (up ? 1 : 0), other)) up = !up;
      point.position[other] = static_cast<int>(floor + (up ? 1 : 0));
    }
    const double share = static_cast<double>(part) / static_cast<double>(whole);
    point.normal = from->normal + share * (to->normal - from->normal);
    return point;
  }

  /// The point of the face over a crossing of two lines.
  [[nodiscard]] CutPoint inside(int x, int y) const {
    const glm::ivec3 at(x, y, 0);
    const auto& p = whole_.points;
    const glm::dvec3 areas(plan_area(at, p[1].position, p[2].position),
                           plan_area(p[0].position, at, p[2].position),
                           plan_area(p[0].position, p[1].position, at));
    const glm::dvec3 shares = areas / (areas.x + areas.y + areas.z);
    const double rise = shares.y * (p[1].position.z - p[0].position.z) +
                        shares.z * (p[2].position.z - p[0].position.z);
    return {{x, y, p[0].position.z + static_cast<int>(std::floor(rise + 0.5))},
            shares.x * p[0].normal + shares.y * p[1].normal + shares.z * p[2].normal,
            no_index,
            -1};
  }

  /// Keeps the side of the line that `sign` points to.
  void clip(CutPolygon& polygon, int axis, int line, int sign) const {
    const auto depth = [&](const CutPoint& p) { return (int64_t{p.position[axis]} - line) * sign; };
    if (std::all_of(polygon.points.begin(),
                    polygon.points.begin() + static_cast<ptrdiff_t>(polygon.size),
                    [&](const CutPoint& p) { return depth(p) >= 0; })) {
      return;
    }
    CutPolygon kept;
    for (size_t i = 0; i < polygon.size; ++i) {
      const CutPoint& from = polygon.points[i];
      const int64_t here = depth(from);
      const int64_t there = depth(polygon.points[(i + 1) % polygon.size]);
      if (here >= 0) {
        kept.points[kept.size++] = from;
        if (here == 0 && there < 0) kept.points[kept.size - 1].edge = -1;
      }
      if ((here > 0 && there < 0) || (here < 0 && there > 0)) {
        CutPoint point =
            from.edge < 0 ? inside(from.position.x, line) : on_edge(from.edge, axis, line);
        if (here > 0) point.edge = -1;
        kept.points[kept.size++] = point;
      }
    }
    polygon = kept;
  }

  const CutOptions& options_;
  CutPolygon whole_;
};

/// Chooses the corner to fan triangles from, so that the smallest triangle is as large as possible.
size_t best_apex(const CutPolygon& polygon) {
  size_t best = 0;
  int64_t best_area = INT64_MIN;
  for (size_t apex = 0; apex < polygon.size; ++apex) {
    const auto at = [&](size_t i) { return polygon.points[(apex + i) % polygon.size].position; };
    int64_t area = INT64_MAX;
    for (size_t i = 1; i + 1 < polygon.size; ++i)
      area = std::min(area, plan_area(at(0), at(i), at(i + 1)));
    if (area > best_area) {
      best = apex;
      best_area = area;
    }
  }
  return best;
}

class CutCellBuilder {
 public:
  CutCellBuilder(const LatticeMesh& mesh, const LatticeRect& cell, const CutOptions& options,
                 std::vector<uint32_t>& numbers)
      : mesh_(mesh),
        cell_(cell),
        interior_(within_area(cell, options).grown(-1)),
        options_(options),
        numbers_(numbers) {}

  void add(const Face& face) {
    const auto [a, b, c] = face.corners;
    const std::array at{mesh_.vertices[a], mesh_.vertices[b], mesh_.vertices[c]};
    if (interior_.contains(at[0]) && interior_.contains(at[1]) && interior_.contains(at[2])) {
      EditableFace& whole = result.mesh.faces.emplace_back();
      whole.corners = {inner_number(a), inner_number(b), inner_number(c)};
      describe(face, at, whole);
    } else {
      add_clipped(face, at);
    }
  }

  /// Leaves the numbers as they were given.
  CutCell finish() {
    for (const uint32_t vertex : numbered_) numbers_[vertex] = no_index;
    result.pinned.resize(result.mesh.vertices.size());
    return std::move(result);
  }

  CutCell result;

 private:
  void add_clipped(const Face& face, const std::array<glm::ivec3, 3>& at) {
    EditableFace part;
    describe(face, at, part);
    const FaceClipper clipper(mesh_, face, options_);
    const LatticeRect bounds = plan_bounds(at[0], at[1], at[2]);
    for (int row = -1; row <= 1; ++row) {
      for (int column = -1; column <= 1; ++column) {
        const glm::i64vec2 low =
            glm::i64vec2(cell_.low) + glm::i64vec2(column, row) * int64_t{options_.cell};
        const LatticeRect rect = within_area(
            {low, glm::min(low + int64_t{options_.cell}, int64_t{INT32_MAX})}, options_);
        if (owns(rect, bounds)) add_polygon(clipper.clip(rect), part, row == 0 && column == 0);
      }
    }
  }

  static LatticeRect within_area(const LatticeRect& rect, const CutOptions& options) {
    return {glm::max(rect.low, options.area.low), glm::min(rect.high, options.area.high)};
  }

  /// False where a face with these bounds can only touch the rectangle.
  [[nodiscard]] bool owns(const LatticeRect& rect, const LatticeRect& bounds) const {
    for (int axis = 0; axis < 2; ++axis) {
      const int low = rect.low[axis];
      const int high = rect.high[axis];
      if (low >= high) return false;
      if (bounds.low[axis] < high && bounds.high[axis] > low) continue;
      const int line = bounds.low[axis];
      const bool on_own_line = line == low || (line == high && high == options_.area.high[axis]);
      if (line != bounds.high[axis] || !on_own_line) return false;
    }
    return true;
  }

  /// The source's vertices are rounded once and the points of the cut once more, each by half a
  /// step. On a slope, rounding in plan moves the surface up or down as well.
  void describe(const Face& face, const std::array<glm::ivec3, 3>& at, EditableFace& part) const {
    const glm::dvec3 normal = area_normal(at[0], at[1], at[2]);
    part.material = face.material;
    if (face.underside) part.wall_normal = EditableFace::underside;
    float slack = 1 + (face.mended ? options_.mended_slack : 0);
    if (face.wall) {
      part.wall_normal =
          options_.pack_normal(normal == glm::dvec3(0) ? glm::dvec3(1, 0, 0) : normal);
    } else if (normal.z > 0) {
      slack += static_cast<float>((std::abs(normal.x) + std::abs(normal.y)) / normal.z);
    }
    slack = least(slack, options_.most_slack);
    part.deviation = {-slack, slack, 0};
  }

  uint32_t new_vertex(const glm::ivec3& position, uint16_t normal) {
    result.mesh.vertices.push_back(position);
    result.mesh.normals.push_back(normal);
    return static_cast<uint32_t>(result.mesh.normals.size() - 1);
  }

  uint32_t inner_number(uint32_t vertex) {
    if (numbers_[vertex] == no_index) {
      numbered_.push_back(vertex);
      numbers_[vertex] =
          new_vertex(mesh_.vertices[vertex], options_.pack_normal(mesh_.normals[vertex]));
    }
    return numbers_[vertex];
  }

  uint32_t number(const CutPoint& point) {
    if (point.vertex != no_index && interior_.contains(point.position))
      return inner_number(point.vertex);
    const uint16_t normal = options_.pack_normal(point.normal);
    const auto [entry, is_new] = outer_.try_emplace(point.position, 0);
    if (is_new) entry->second = new_vertex(point.position, normal);
    // Points that round to one position agree on a normal, in whatever order they come.
    uint16_t& stored = result.mesh.normals[entry->second];
    stored = std::min(stored, normal);
    return entry->second;
  }

  void add_polygon(const CutPolygon& polygon, EditableFace part, bool is_own) {
    if (polygon.size < 3) return;
    std::array<uint32_t, 8> corners{};
    const size_t apex = best_apex(polygon);
    for (size_t i = 0; i < polygon.size; ++i)
      corners[i] = number(polygon.points[(apex + i) % polygon.size]);
    const auto touches = [&](uint32_t corner) {
      return cell_.contains(result.mesh.vertices[corner]);
    };
    for (size_t i = 1; i + 1 < polygon.size; ++i) {
      part.corners = {corners[0], corners[i], corners[i + 1]};
      if (corners[0] == corners[i] || corners[i] == corners[i + 1] || corners[i + 1] == corners[0])
        continue;
      const auto touching = std::ranges::count_if(part.corners, touches);
      if (!is_own && (touching == 3 || part.is_wall())) {
        result.pinned.resize(result.mesh.vertices.size());
        for (const uint32_t corner : part.corners) result.pinned[corner] = 1;
      } else if (touching > 0) {
        result.mesh.faces.push_back(part);
      }
    }
  }

  const LatticeMesh& mesh_;
  LatticeRect cell_;
  LatticeRect interior_;
  const CutOptions& options_;
  std::vector<uint32_t>& numbers_;
  std::vector<uint32_t> numbered_;
  std::unordered_map<glm::ivec3, uint32_t, LatticePointHash> outer_;
};

}  // namespace

GridCutter::GridCutter(const LatticeMesh& mesh, const LatticeRect& block, const CutOptions& options)
    : mesh_(mesh),
      block_(block),
      options_(options),
      columns_((block.high.x - block.low.x) / options.cell),
      faces_(static_cast<size_t>(columns_) * ((block.high.y - block.low.y) / options.cell)),
      numbers_(mesh.vertices.size(), no_index) {
  const int cell = options.cell;
  // Most faces lie well inside the same cell as the one before.
  LatticeRect latest{{0, 0}, {-1, -1}};
  size_t latest_cell = 0;
  for (uint32_t index = 0; index < mesh.faces.size(); ++index) {
    const auto [a, b, c] = mesh.faces[index].corners;
    const LatticeRect bounds = plan_bounds(mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]);
    if (latest.contains({bounds.low, 0}) && latest.contains({bounds.high, 0})) {
      faces_[latest_cell].push_back(index);
      continue;
    }

    if (!bounds.intersects(block)) continue;
    const glm::ivec2 first = (glm::max(bounds.low - 1, block.low) - block.low) / cell;
    const glm::ivec2 last = (glm::min(bounds.high, block.high - 1) - block.low) / cell;
    latest = LatticeRect{block.low + last * cell, block.low + (last + 1) * cell}.grown(-1);
    latest_cell = static_cast<size_t>(last.y) * columns_ + last.x;
    for (int row = first.y; row <= last.y; ++row) {
      for (int column = first.x; column <= last.x; ++column) {
        faces_[static_cast<size_t>(row) * columns_ + column].push_back(index);
      }
    }
  }
}

CutCell GridCutter::cut(const LatticeRect& cell) {
  const glm::ivec2 place = (cell.low - block_.low) / options_.cell;
  const std::vector<uint32_t>& faces = faces_[static_cast<size_t>(place.y) * columns_ + place.x];
  CutCellBuilder builder(mesh_, cell, options_, numbers_);
  builder.result.mesh.faces.reserve(faces.size() + faces.size() / 4);
  for (const uint32_t face : faces) builder.add(mesh_.faces[face]);
  return builder.finish();
}

}  // namespace talus
