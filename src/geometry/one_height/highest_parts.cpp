#include "geometry/one_height/highest_parts.h"

#include <geos_c.h>

#include <glm/geometric.hpp>
#include <memory>
#include <optional>
#include <tuple>

#include "core/fail.h"
#include "core/plan_cross.h"
#include "core/rounding.h"
#include "geometry/polygon/repair.h"
#include "geometry/polygon/triangulate.h"

namespace talus {
namespace {

/// The regions that the faces' edges enclose in plan.
class EdgeRegions {
 public:
  explicit EdgeRegions(std::span<const LooseFace> faces) {
    std::vector<std::array<int, 4>> edges;
    for (const LooseFace& face : faces) {
      for (size_t i = 0; i < 3; ++i) {
        const glm::ivec3& a = face.corners[i];
        const glm::ivec3& b = face.corners[(i + 1) % 3];
        edges.push_back(std::min(std::array{a.x, a.y, b.x, b.y}, std::array{b.x, b.y, a.x, a.y}));
      }
    }
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    std::vector<GEOSGeometry*> lines;
    for (const auto& [x0, y0, x1, y1] : edges) {
      GEOSCoordSequence* ends = GEOSCoordSeq_create_r(context(), 2, 2);
      GEOSCoordSeq_setXY_r(context(), ends, 0, x0, y0);
      GEOSCoordSeq_setXY_r(context(), ends, 1, x1, y1);
      lines.push_back(GEOSGeom_createLineString_r(context(), ends));
    }
    const Owned all = own(GEOSGeom_createCollection_r(context(), GEOS_MULTILINESTRING, lines.data(),
                                                      static_cast<unsigned>(lines.size())));
    const Owned noded = own(GEOSUnaryUnionPrec_r(context(), all.get(), 1));
    const GEOSGeometry* linework = noded.get();
    regions_ = own(GEOSPolygonize_r(context(), &linework, 1));
  }

  [[nodiscard]] int size() const { return GEOSGetNumGeometries_r(context(), regions_.get()); }

  [[nodiscard]] glm::dvec2 point_in(int region) const {
    const Owned point = own(GEOSPointOnSurface_r(context(), part(region)));
    glm::dvec2 inside;
    GEOSGeomGetX_r(context(), point.get(), &inside.x);
    GEOSGeomGetY_r(context(), point.get(), &inside.y);
    return inside;
  }

  [[nodiscard]] Polygon polygon(int region) const {
    Polygon found{{ring_of(GEOSGetExteriorRing_r(context(), part(region)))}};
    for (int i = 0; i < GEOSGetNumInteriorRings_r(context(), part(region)); ++i)
      found.rings.push_back(ring_of(GEOSGetInteriorRingN_r(context(), part(region), i)));
    orient_rings(found);
    return found;
  }

 private:
  struct Release {
    GEOSContextHandle_t context;
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(context, geometry); }
  };
  using Owned = std::unique_ptr<GEOSGeometry, Release>;

  [[nodiscard]] GEOSContextHandle_t context() const { return context_.get(); }
  [[nodiscard]] const GEOSGeometry* part(int region) const {
    return GEOSGetGeometryN_r(context(), regions_.get(), region);
  }

  [[nodiscard]] Owned own(GEOSGeometry* geometry) const {
    if (geometry == nullptr)
      fail("GEOS could not part overlapping faces. Cook the ground alone, with --include.");
    return {geometry, {context()}};
  }

  [[nodiscard]] Ring ring_of(const GEOSGeometry* closed) const {
    const GEOSCoordSequence* points = GEOSGeom_getCoordSeq_r(context(), closed);
    Ring ring(GEOSGeomGetNumPoints_r(context(), closed) - 1);
    for (unsigned i = 0; i < ring.size(); ++i)
      GEOSCoordSeq_getXY_r(context(), points, i, &ring[i].x, &ring[i].y);
    return ring;
  }

  std::unique_ptr<GEOSContextHandle_HS, void (*)(GEOSContextHandle_t)> context_{GEOS_init_r(),
                                                                                GEOS_finish_r};
  Owned regions_;
};

bool is_over_face(const LooseFace& face, glm::dvec2 point) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](size_t i) {
    const glm::dvec2 from(face.corners[i]);
    return plan_cross(glm::dvec2(face.corners[(i + 1) % 3]) - from, point - from) >= 0;
  });
}

glm::dvec3 normal_of_loose(const LooseFace& face) {
  return area_normal(face.corners[0], face.corners[1], face.corners[2]);
}

double height_of_plane(const LooseFace& face, glm::dvec2 point) {
  const glm::dvec3 normal = normal_of_loose(face);
  const glm::dvec3 first(face.corners[0]);
  return first.z - glm::dot(glm::dvec2(normal), point - glm::dvec2(first)) / normal.z;
}

/// A point that was rounded off an edge gets the edge's height, so that both its faces agree.
int height_of_cut(const LooseFace& face, glm::dvec2 point) {
  constexpr double rounding_reach = 0.75;
  double nearest = is_over_face(face, point) ? rounding_reach : HUGE_VAL;
  double height = height_of_plane(face, point);
  for (size_t i = 0; i < 3; ++i) {
    glm::dvec3 from(face.corners[i]);
    glm::dvec3 to(face.corners[(i + 1) % 3]);
    if (std::tie(to.x, to.y) < std::tie(from.x, from.y)) std::swap(from, to);
    const glm::dvec2 line(to - from);
    const glm::dvec2 offset = point - glm::dvec2(from);
    const double share = std::clamp(glm::dot(offset, line) / glm::dot(line, line), 0.0, 1.0);
    if (const double distance = glm::length(offset - share * line); distance < nearest) {
      nearest = distance;
      height = from.z + share * (to.z - from.z);
    }
  }
  return nearest_int(height);
}

/// A wall that leans over other ground gives way to it, or a fence would leave a blade standing.
const LooseFace* highest_at(std::span<const LooseFace> faces, const FaceTree& tree,
                            glm::dvec2 point) {
  constexpr double wall_lean = 0.05;
  std::optional<std::tuple<bool, double, uint32_t>> best;
  tree.near({glm::floor(point), glm::ceil(point)}, [&](uint32_t i) {
    if (!is_over_face(faces[i], point)) return;
    const std::tuple rank(glm::normalize(normal_of_loose(faces[i])).z > wall_lean,
                          height_of_plane(faces[i], point), i);
    if (!best || rank > *best) best = rank;
  });
  return best ? &faces[std::get<2>(*best)] : nullptr;
}

Triangulation triangles_of_region(const Polygon& region) {
  if (region.rings.size() == 1 && region.rings[0].size() == 3) return {region.rings[0], {0, 1, 2}};
  return triangulate({&region, 1});
}

}  // namespace

std::vector<LooseFace> highest_parts(std::span<const LooseFace> faces) {
  const EdgeRegions regions(faces);
  const FaceTree tree(faces);
  std::vector<LooseFace> parts;
  for (int region = 0; region < regions.size(); ++region) {
    const LooseFace* top = highest_at(faces, tree, regions.point_in(region));
    if (top == nullptr) continue;
    const Triangulation cut = triangles_of_region(regions.polygon(region));
    for (size_t i = 0; i < cut.indices.size(); ++i) {
      if (i % 3 == 0) parts.push_back({{}, top->material});
      const glm::dvec2 point = cut.vertices[cut.indices[i]];
      parts.back().corners[i % 3] = {glm::ivec2(glm::round(point)), height_of_cut(*top, point)};
    }
  }
  return parts;
}

}  // namespace talus
