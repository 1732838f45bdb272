#include "geometry/mesh/add_uncovered.h"

#include <geos_c.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <memory>
#include <optional>
#include <span>

#include "core/fail.h"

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

/// Differences of triangles, rounded to the lattice.
class TriangleSubtractor {
 public:
  /// The triangles that cover what is left of `whole`, at height zero.
  [[nodiscard]] std::vector<Shape> subtract(const Shape& whole, std::span<const Shape> covers) {
    origin_ = whole[0];
    std::vector<GEOSGeometry*> parts;
    parts.reserve(covers.size());
    for (const Shape& cover : covers) parts.push_back(polygon(cover).release());
    const Geometry all = own(GEOSGeom_createCollection_r(
        context(), GEOS_GEOMETRYCOLLECTION, parts.data(), static_cast<unsigned>(parts.size())));
    const Geometry covered = own(GEOSUnaryUnionPrec_r(context(), all.get(), 1));
    const Geometry rest =
        own(GEOSDifferencePrec_r(context(), polygon(whole).get(), covered.get(), 1));
    const Geometry triangles = own(GEOSConstrainedDelaunayTriangulation_r(context(), rest.get()));
    std::vector<Shape> shapes;
    for (int i = 0; i < GEOSGetNumGeometries_r(context(), triangles.get()); ++i) {
      Shape shape = corners(GEOSGetGeometryN_r(context(), triangles.get(), i));
      const int64_t area = plan_area(shape[0], shape[1], shape[2]);
      if (area < 0) std::swap(shape[1], shape[2]);
      if (area != 0) shapes.push_back(shape);
    }
    return shapes;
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

  [[nodiscard]] Geometry polygon(const Shape& shape) const {
    GEOSCoordSequence* ring = GEOSCoordSeq_create_r(context(), 4, 2);
    for (unsigned i = 0; i < 4; ++i) {
      GEOSCoordSeq_setXY_r(context(), ring, i, shape[i % 3].x - origin_.x,
                           shape[i % 3].y - origin_.y);
    }
    return own(GEOSGeom_createPolygon_r(context(), GEOSGeom_createLinearRing_r(context(), ring),
                                        nullptr, 0));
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

/// The lowest height of the outline at a point, if it passes there.
std::optional<int> outline_height(std::span<const Shape> outline, const glm::ivec3& point) {
  constexpr double reach = 1.5;
  std::optional<int> height;
  for (const Shape& edge : outline) {
    const glm::dvec3 line(edge[1] - edge[0]);
    const glm::dvec2 plan(line);
    const glm::dvec2 offset(point - edge[0]);
    const double share = std::clamp(glm::dot(offset, plan) / glm::dot(plan, plan), 0.0, 1.0);
    if (glm::length(offset - share * plan) > reach) continue;
    const int z = edge[0].z + static_cast<int>(std::floor(share * line.z + 0.5));
    height = std::min(z, height.value_or(z));
  }
  return height;
}

int plane_height(const Shape& face, const glm::ivec3& point) {
  const glm::dvec3 normal = area_normal(face[0], face[1], face[2]);
  const double rise = -glm::dot(glm::dvec2(normal), glm::dvec2(point - face[0])) / normal.z;
  return face[0].z + static_cast<int>(std::floor(rise + 0.5));
}

}  // namespace

void add_uncovered(LatticeMesh& upper, const LatticeMesh& lower) {
  const Cover cover = cover_of(upper);
  const auto first_vertex = static_cast<uint32_t>(upper.vertices.size());
  upper.vertices.insert(upper.vertices.end(), lower.vertices.begin(), lower.vertices.end());
  upper.normals.clear();
  TriangleSubtractor subtractor;
  for (Face face : lower.faces) {
    const Shape whole = shape_of(lower, face);
    const LatticeRect bounds = bounds_of_shape(whole).grown(2);
    const std::vector<Shape> outline = cover.outline.meeting(bounds);
    if (outline.empty()) {
      for (uint32_t& corner : face.corners) corner += first_vertex;
      if (cover.faces.meeting({whole[0], whole[0]}).empty()) upper.faces.push_back(face);
      continue;
    }
    for (const Shape& part : subtractor.subtract(whole, cover.faces.meeting(bounds))) {
      for (size_t i = 0; i < 3; ++i) {
        const int z = outline_height(outline, part[i]).value_or(plane_height(whole, part[i]));
        face.corners[i] = static_cast<uint32_t>(upper.vertices.size());
        upper.vertices.emplace_back(part[i].x, part[i].y, z);
      }
      upper.faces.push_back(face);
    }
  }
}

}  // namespace talus
