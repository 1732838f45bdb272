#include "geometry/mesh/add_uncovered.h"

#include <geos_c.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <memory>
#include <optional>
#include <span>
#include <tuple>

#include "core/fail.h"
#include "core/plan_cross.h"

namespace talus {
namespace {

/// A segment repeats its second corner.
using Shape = std::array<glm::ivec3, 3>;

LatticeRect bounds_of_shape(const Shape& shape) {
  return plan_bounds(shape[0], shape[1], shape[2]);
}

/// Triangles or segments, found by place through a grid.
class ShapeIndex {
 public:
  explicit ShapeIndex(std::vector<Shape> shapes) : shapes_(std::move(shapes)) {
    if (shapes_.empty()) return;
    bounds_ = bounds_of_shape(shapes_[0]);
    for (const Shape& shape : shapes_) {
      const LatticeRect own = bounds_of_shape(shape);
      bounds_ = {glm::min(bounds_.low, own.low), glm::max(bounds_.high, own.high)};
    }
    side_ = static_cast<int>(std::sqrt(static_cast<double>(shapes_.size()) / 4)) + 1;
    step_ = (bounds_.high - bounds_.low) / side_ + 1;
    cells_.resize(static_cast<size_t>(side_) * side_);
    for (uint32_t i = 0; i < shapes_.size(); ++i) {
      visit_cells(bounds_of_shape(shapes_[i]), [&](size_t cell) { cells_[cell].push_back(i); });
    }
  }

  /// In the order given.
  [[nodiscard]] std::vector<Shape> meeting(const LatticeRect& rect) const {
    std::vector<uint32_t> found;
    visit_cells(rect, [&](size_t cell) {
      for (const uint32_t i : cells_[cell]) {
        if (meets(rect, shapes_[i][0], shapes_[i][1], shapes_[i][2])) found.push_back(i);
      }
    });
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    std::vector<Shape> shapes;
    shapes.reserve(found.size());
    for (const uint32_t i : found) shapes.push_back(shapes_[i]);
    return shapes;
  }

 private:
  template <class Visit>
  void visit_cells(const LatticeRect& rect, const Visit& visit) const {
    if (shapes_.empty() || !rect.intersects(bounds_)) return;
    const glm::ivec2 first = (glm::max(rect.low, bounds_.low) - bounds_.low) / step_;
    const glm::ivec2 last = (glm::min(rect.high, bounds_.high) - bounds_.low) / step_;
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) visit(static_cast<size_t>(y) * side_ + x);
    }
  }

  std::vector<Shape> shapes_;
  LatticeRect bounds_;
  int side_ = 0;
  glm::ivec2 step_{1};
  std::vector<std::vector<uint32_t>> cells_;
};

Shape shape_of(const LatticeMesh& mesh, const Face& face) {
  return {mesh.vertices[face.corners[0]], mesh.vertices[face.corners[1]],
          mesh.vertices[face.corners[2]]};
}

struct Cover {
  ShapeIndex faces;
  ShapeIndex outline;
};

Cover cover_of(const LatticeMesh& mesh) {
  std::vector<Shape> faces;
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  for (const Face& face : mesh.faces) {
    const Shape shape = shape_of(mesh, face);
    if (face.wall || plan_area(shape[0], shape[1], shape[2]) <= 0) continue;
    faces.push_back(shape);
    for (size_t i = 0; i < 3; ++i) edges.emplace_back(face.corners[i], face.corners[(i + 1) % 3]);
  }
  std::ranges::sort(edges);
  std::vector<Shape> outline;
  for (const auto& [from, to] : edges) {
    if (std::ranges::binary_search(edges, std::pair(to, from))) continue;
    outline.push_back({mesh.vertices[from], mesh.vertices[to], mesh.vertices[to]});
  }
  return {ShapeIndex(std::move(faces)), ShapeIndex(std::move(outline))};
}

/// Cuts triangles along lines, with the crossings rounded to the lattice.
class TriangleCutter {
 public:
  /// Every region that the sides of `whole` and the segments enclose, as triangles at height zero.
  [[nodiscard]] std::vector<std::vector<Shape>> regions(const Shape& whole,
                                                        std::span<const Shape> segments) {
    origin_ = whole[0];
    std::vector<GEOSGeometry*> lines;
    lines.reserve(segments.size() + 3);
    for (size_t i = 0; i < 3; ++i) lines.push_back(line(whole[i], whole[(i + 1) % 3]).release());
    for (const Shape& segment : segments) lines.push_back(line(segment[0], segment[1]).release());
    const Geometry all = own(GEOSGeom_createCollection_r(
        context(), GEOS_MULTILINESTRING, lines.data(), static_cast<unsigned>(lines.size())));
    const Geometry noded = own(GEOSUnaryUnionPrec_r(context(), all.get(), 1));
    const GEOSGeometry* linework = noded.get();
    const Geometry polygons = own(GEOSPolygonize_r(context(), &linework, 1));
    std::vector<std::vector<Shape>> found;
    for (int i = 0; i < GEOSGetNumGeometries_r(context(), polygons.get()); ++i) {
      std::vector<Shape> triangles = triangles_of(GEOSGetGeometryN_r(context(), polygons.get(), i));
      if (!triangles.empty()) found.push_back(std::move(triangles));
    }
    return found;
  }

 private:
  struct Destroy {
    GEOSContextHandle_t context;
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(context, geometry); }
  };
  using Geometry = std::unique_ptr<GEOSGeometry, Destroy>;

  [[nodiscard]] GEOSContextHandle_t context() const { return context_.get(); }

  [[nodiscard]] Geometry own(GEOSGeometry* geometry) const {
    if (geometry == nullptr)
      fail("GEOS could not join two sources along their edge. Cook them apart.");
    return {geometry, {context()}};
  }

  [[nodiscard]] Geometry line(const glm::ivec3& from, const glm::ivec3& to) const {
    GEOSCoordSequence* ends = GEOSCoordSeq_create_r(context(), 2, 2);
    GEOSCoordSeq_setXY_r(context(), ends, 0, from.x - origin_.x, from.y - origin_.y);
    GEOSCoordSeq_setXY_r(context(), ends, 1, to.x - origin_.x, to.y - origin_.y);
    return own(GEOSGeom_createLineString_r(context(), ends));
  }

  [[nodiscard]] std::vector<Shape> triangles_of(const GEOSGeometry* polygon) const {
    const Geometry triangles = own(GEOSConstrainedDelaunayTriangulation_r(context(), polygon));
    std::vector<Shape> shapes;
    for (int i = 0; i < GEOSGetNumGeometries_r(context(), triangles.get()); ++i) {
      Shape shape = corners(GEOSGetGeometryN_r(context(), triangles.get(), i));
      const int64_t area = plan_area(shape[0], shape[1], shape[2]);
      if (area < 0) std::swap(shape[1], shape[2]);
      if (area != 0) shapes.push_back(shape);
    }
    return shapes;
  }

  [[nodiscard]] Shape corners(const GEOSGeometry* triangle) const {
    const GEOSCoordSequence* ring =
        GEOSGeom_getCoordSeq_r(context(), GEOSGetExteriorRing_r(context(), triangle));
    Shape shape{};
    for (unsigned i = 0; i < 3; ++i) {
      glm::dvec2 point;
      GEOSCoordSeq_getXY_r(context(), ring, i, &point.x, &point.y);
      shape[i] = glm::ivec3(glm::ivec2(glm::round(point)) + origin_, 0);
    }
    return shape;
  }

  std::unique_ptr<GEOSContextHandle_HS, void (*)(GEOSContextHandle_t)> context_{GEOS_init_r(),
                                                                                GEOS_finish_r};
  glm::ivec2 origin_{0};
};

/// The height of a segment where it passes a point in plan, if it does.
std::optional<int> height_along(glm::ivec3 from, glm::ivec3 to, glm::dvec2 point) {
  constexpr double reach = 1.5;
  // Both faces of an edge must come to the very same height.
  if (std::tie(to.x, to.y) < std::tie(from.x, from.y)) std::swap(from, to);
  const glm::dvec3 line(to - from);
  const glm::dvec2 plan(line);
  const glm::dvec2 offset = point - glm::dvec2(glm::ivec2(from));
  const double share = std::clamp(glm::dot(offset, plan) / glm::dot(plan, plan), 0.0, 1.0);
  if (!(glm::length(offset - share * plan) <= reach)) return std::nullopt;
  return from.z + static_cast<int>(std::floor(share * line.z + 0.5));
}

/// The lowest height of the outline at a point, if it passes there.
std::optional<int> outline_height(std::span<const Shape> outline, const glm::ivec3& point) {
  std::optional<int> height;
  for (const Shape& edge : outline) {
    if (const std::optional<int> own = height_along(edge[0], edge[1], glm::ivec2(point)))
      height = std::min(*own, height.value_or(*own));
  }
  return height;
}

int face_height(const Shape& face, const glm::ivec3& point) {
  for (size_t i = 0; i < 3; ++i) {
    if (glm::ivec2(face[i]) == glm::ivec2(point)) return face[i].z;
  }
  for (size_t i = 0; i < 3; ++i) {
    if (const std::optional<int> height =
            height_along(face[i], face[(i + 1) % 3], glm::ivec2(point)))
      return *height;
  }
  const glm::dvec3 normal = area_normal(face[0], face[1], face[2]);
  const double rise = -glm::dot(glm::dvec2(normal), glm::dvec2(point - face[0])) / normal.z;
  return face[0].z + static_cast<int>(std::floor(rise + 0.5));
}

/// For a counter-clockwise triangle, with its edges.
bool lies_in(const Shape& triangle, glm::dvec2 point) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](size_t i) {
    const glm::dvec2 from(triangle[i]);
    return plan_cross(glm::dvec2(triangle[(i + 1) % 3]) - from, point - from) >= 0;
  });
}

/// A point of a region that is as far from its rounded outline as is easy to find.
glm::dvec2 point_within(std::span<const Shape> region) {
  const auto width = [](const Shape& shape) {
    const LatticeRect bounds = bounds_of_shape(shape);
    return static_cast<double>(plan_area(shape[0], shape[1], shape[2])) /
           glm::length(glm::dvec2(bounds.high - bounds.low));
  };
  const Shape& widest = *std::ranges::max_element(region, {}, width);
  return (glm::dvec2(widest[0]) + glm::dvec2(widest[1]) + glm::dvec2(widest[2])) / 3.0;
}

class UncoveredFaces {
 public:
  UncoveredFaces(LatticeMesh& upper, Seam seam)
      : upper_(upper), cover_(cover_of(upper)), seam_(seam) {}

  /// The face's corners are vertices of the upper mesh already.
  void add(const Face& face) {
    const Shape whole = shape_of(upper_, face);
    const LatticeRect bounds = bounds_of_shape(whole).grown(2);
    const std::vector<Shape> outline = cover_.outline.meeting(bounds);
    if (outline.empty()) {
      if (!is_covered(glm::dvec2(whole[0]))) upper_.faces.push_back(face);
    } else if (face.wall || plan_area(whole[0], whole[1], whole[2]) <= 0) {
      add_upright(face, whole, outline);
    } else {
      for (const std::vector<Shape>& region : cutter_.regions(whole, outline)) {
        const glm::dvec2 inside = point_within(region);
        if (!lies_in(whole, inside) || is_covered(inside)) continue;
        for (const Shape& part : region) add_part(face, whole, part, outline);
      }
    }
  }

 private:
  [[nodiscard]] bool is_covered(glm::dvec2 point) const {
    return std::ranges::any_of(cover_.faces.meeting({glm::floor(point), glm::ceil(point)}),
                               [point](const Shape& face) { return lies_in(face, point); });
  }

  void add_shape(Face face, const Shape& shape) {
    for (size_t i = 0; i < 3; ++i) {
      face.corners[i] = static_cast<uint32_t>(upper_.vertices.size());
      upper_.vertices.push_back(shape[i]);
    }
    upper_.faces.push_back(face);
  }

  void add_part(const Face& face, const Shape& whole, Shape part, std::span<const Shape> outline) {
    for (glm::ivec3& corner : part) {
      corner.z = face_height(whole, corner);
      const int above = outline_height(outline, corner).value_or(corner.z);
      // So low a step is only rounding.
      if (seam_ == Seam::bent || std::abs(above - corner.z) <= 2) corner.z = above;
    }
    add_shape(face, part);
    for (size_t i = 0; i < 3 && seam_ == Seam::walled; ++i)
      close_step(face, part[i], part[(i + 1) % 3], outline);
  }

  /// Adds a wall from an edge to the outline, if the edge runs along that.
  void close_step(Face wall, const glm::ivec3& from, const glm::ivec3& to,
                  std::span<const Shape> outline) {
    std::optional<glm::ivec2> above;
    for (const Shape& edge : outline) {
      const std::optional<int> start = height_along(edge[0], edge[1], glm::ivec2(from));
      const std::optional<int> end = height_along(edge[0], edge[1], glm::ivec2(to));
      if (start && end && (!above || *start + int64_t{*end} < above->x + int64_t{above->y}))
        above = {*start, *end};
    }
    if (!above) return;
    wall.wall = true;
    wall.underside = false;
    const glm::ivec3 over_from(from.x, from.y, above->x);
    const glm::ivec3 over_to(to.x, to.y, above->y);
    const glm::dvec2 steps(over_from.z - from.z, over_to.z - to.z);
    if (steps.x * steps.y < 0) {
      const glm::ivec3 level(glm::floor(
          glm::mix(glm::dvec3(from), glm::dvec3(to), steps.x / (steps.x - steps.y)) + 0.5));
      add_shape(wall, {level, from, over_from});
      add_shape(wall, {to, level, over_to});
      return;
    }
    if (steps.x != 0) add_shape(wall, {to, from, over_from});
    if (steps.y != 0) add_shape(wall, {to, over_from, over_to});
  }

  /// A wall has no area to subtract from, so it is cut where the outline crosses it.
  void add_upright(const Face& face, const Shape& shape, std::span<const Shape> outline) {
    for (size_t edge = 0; edge < outline.size(); ++edge) {
      const auto side = [&](const glm::ivec3& point) {
        return static_cast<double>(plan_area(outline[edge][0], outline[edge][1], point)) /
               glm::length(glm::dvec2(glm::ivec2(outline[edge][1] - outline[edge][0])));
      };
      for (size_t i = 0; i < 3; ++i) {
        const glm::ivec3& from = shape[i];
        const glm::ivec3& to = shape[(i + 1) % 3];
        if (std::min(side(from), side(to)) > -2 || std::max(side(from), side(to)) < 2) continue;
        const glm::ivec3 crossing(glm::floor(
            glm::mix(glm::dvec3(from), glm::dvec3(to), side(from) / (side(from) - side(to))) +
            0.5));
        if (!height_along(outline[edge][0], outline[edge][1], glm::ivec2(crossing))) continue;
        add_upright(face, {from, crossing, shape[(i + 2) % 3]}, outline.subspan(edge));
        add_upright(face, {crossing, to, shape[(i + 2) % 3]}, outline.subspan(edge));
        return;
      }
    }
    const glm::i64vec3 sum =
        glm::i64vec3(shape[0]) + glm::i64vec3(shape[1]) + glm::i64vec3(shape[2]);
    if (!is_covered(glm::dvec2(sum / int64_t{3}))) add_shape(face, shape);
  }

  LatticeMesh& upper_;
  Cover cover_;
  Seam seam_;
  TriangleCutter cutter_;
};

}  // namespace

void add_uncovered(LatticeMesh& upper, const LatticeMesh& lower, Seam seam) {
  UncoveredFaces uncovered(upper, seam);
  const auto first_vertex = static_cast<uint32_t>(upper.vertices.size());
  upper.vertices.insert(upper.vertices.end(), lower.vertices.begin(), lower.vertices.end());
  upper.normals.clear();
  for (Face face : lower.faces) {
    for (uint32_t& corner : face.corners) corner += first_vertex;
    uncovered.add(face);
  }
}

}  // namespace talus
