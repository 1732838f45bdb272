#include "geometry/polygon/repair.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <algorithm>
#include <memory>
#include <string>

#include "core/fail.h"
#include "geometry/polygon/lattice_frame.h"

namespace talus {
namespace {

/// A GEOS context, and the conversions to and from its geometries.
class GeosContext {
 public:
  struct Destroy {
    GEOSContextHandle_t handle;
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(handle, geometry); }
  };
  using Geometry = std::unique_ptr<GEOSGeometry, Destroy>;

  GeosContext() : handle_(GEOS_init_r()) {
    const auto keep = [](const char* text, void* to) { *static_cast<std::string*>(to) = text; };
    GEOSContext_setErrorMessageHandler_r(handle_, keep, &error_);
  }
  GeosContext(const GeosContext&) = delete;
  GeosContext& operator=(const GeosContext&) = delete;
  ~GeosContext() { GEOS_finish_r(handle_); }

  [[nodiscard]] bool is_valid(const Geometry& geometry) const {
    return GEOSisValid_r(handle_, geometry.get()) == 1;
  }

  [[nodiscard]] Geometry make_valid(const Geometry& geometry) const {
    GEOSMakeValidParams* parameters = GEOSMakeValidParams_create_r(handle_);
    GEOSMakeValidParams_setMethod_r(handle_, parameters, GEOS_MAKE_VALID_STRUCTURE);
    GEOSMakeValidParams_setKeepCollapsed_r(handle_, parameters, 0);
    GEOSGeometry* valid = GEOSMakeValidWithParams_r(handle_, geometry.get(), parameters);
    GEOSMakeValidParams_destroy_r(handle_, parameters);
    return own(valid);
  }

  /// What is in one of the two but not both, with whole-number vertices.
  [[nodiscard]] std::vector<Polygon> either(std::span<const Polygon> a,
                                            std::span<const Polygon> b) const {
    return polygons_of(
        own(GEOSSymDifferencePrec_r(handle_, multipolygon(a).get(), multipolygon(b).get(), 1)));
  }

  [[nodiscard]] Geometry multipolygon(std::span<const Polygon> polygons) const {
    std::vector<GEOSGeometry*> parts;
    std::vector<GEOSGeometry*> rings;
    for (const Polygon& polygon : polygons) {
      if (polygon.rings.empty()) continue;
      rings.clear();
      for (const Ring& ring : polygon.rings) rings.push_back(linear_ring(ring).release());
      parts.push_back(GEOSGeom_createPolygon_r(handle_, rings[0], rings.data() + 1,
                                               static_cast<unsigned>(rings.size() - 1)));
    }
    return own(GEOSGeom_createCollection_r(handle_, GEOS_MULTIPOLYGON, parts.data(),
                                           static_cast<unsigned>(parts.size())));
  }

  [[nodiscard]] std::vector<Polygon> polygons_of(const Geometry& geometry) const {
    std::vector<Polygon> polygons;
    collect(geometry.get(), polygons);
    return polygons;
  }

 private:
  [[nodiscard]] Geometry own(GEOSGeometry* geometry) const {
    if (geometry == nullptr) fail("a polygon cannot be repaired: {}", error_);
    return Geometry(geometry, Destroy{handle_});
  }

  [[nodiscard]] Geometry linear_ring(Ring ring) const {
    ring.push_back(ring.front());
    return own(GEOSGeom_createLinearRing_r(
        handle_, GEOSCoordSeq_copyFromBuffer_r(handle_, &ring[0].x,
                                               static_cast<unsigned>(ring.size()), 0, 0)));
  }

  [[nodiscard]] Ring ring_of(const GEOSGeometry* geometry) const {
    Ring ring(GEOSGeomGetNumPoints_r(handle_, geometry));
    GEOSCoordSeq_copyToBuffer_r(handle_, GEOSGeom_getCoordSeq_r(handle_, geometry), &ring[0].x, 0,
                                0);
    ring.pop_back();
    return ring;
  }

  void collect(const GEOSGeometry* geometry, std::vector<Polygon>& polygons) const {
    if (GEOSisEmpty_r(handle_, geometry) != 0) return;
    const int type = GEOSGeomTypeId_r(handle_, geometry);
    if (type == GEOS_MULTIPOLYGON || type == GEOS_GEOMETRYCOLLECTION) {
      for (int i = 0; i < GEOSGetNumGeometries_r(handle_, geometry); ++i) {
        collect(GEOSGetGeometryN_r(handle_, geometry, i), polygons);
      }
    } else if (type == GEOS_POLYGON) {
      Polygon& polygon = polygons.emplace_back();
      polygon.rings.push_back(ring_of(GEOSGetExteriorRing_r(handle_, geometry)));
      for (int i = 0; i < GEOSGetNumInteriorRings_r(handle_, geometry); ++i) {
        polygon.rings.push_back(ring_of(GEOSGetInteriorRingN_r(handle_, geometry, i)));
      }
      orient_rings(polygon);
    }
  }

  GEOSContextHandle_t handle_;
  std::string error_;
};

// Most polygons have rings that keep clear of each other, which the sweep shows much faster.
bool plainly_valid(std::span<const Polygon> polygons) {
  constexpr size_t most_points_to_keep = 4096;
  thread_local Sweep small_sweep;
  thread_local LatticeRings small_rings;
  size_t points = 0;
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon.rings) points += ring.size();
  }
  const auto check = [&](Sweep& sweep, LatticeRings& rings) {
    LatticeFrame(polygons).round(polygons, rings);
    return sweep.run(rings) && !sweep.touched() && sweep.part_count() == polygons.size();
  };
  if (points <= most_points_to_keep) return check(small_sweep, small_rings);
  Sweep sweep;
  LatticeRings rings;
  return check(sweep, rings);
}

}  // namespace

void orient_rings(Polygon& polygon) {
  for (size_t i = 0; i < polygon.rings.size(); ++i) {
    Ring& ring = polygon.rings[i];
    if ((signed_area(ring) < 0) == (i == 0)) std::ranges::reverse(ring);
  }
}

bool are_valid_polygons(std::span<const Polygon> polygons) {
  if (polygons.empty() || plainly_valid(polygons)) return true;
  const GeosContext geos;
  return geos.is_valid(geos.multipolygon(polygons));
}

std::vector<Polygon> repair_polygons(std::span<const Polygon> polygons) {
  const GeosContext geos;
  return geos.polygons_of(geos.make_valid(geos.multipolygon(polygons)));
}

LatticeRings untangle_rings(const LatticeRings& rings) {
  const GeosContext geos;
  std::vector<std::vector<Polygon>> areas;
  uint32_t start = 0;
  for (const uint32_t end : rings.ends) {
    const Polygon alone{{Ring(rings.points.begin() + start, rings.points.begin() + end)}};
    if (end - start >= 3) areas.push_back(repair_polygons({&alone, 1}));
    start = end;
  }
  // The empty area makes even a lone ring pass through the rounding.
  areas.emplace_back();
  for (size_t i = 0; i + 1 < areas.size(); i += 2) {
    areas.push_back(geos.either(areas[i], areas[i + 1]));
    areas[i] = areas[i + 1] = {};
  }
  LatticeRings untangled;
  for (const Polygon& polygon : areas.back()) {
    for (const Ring& ring : polygon.rings) {
      for (const glm::dvec2& point : ring) untangled.points.emplace_back(point);
      untangled.end_ring();
    }
  }
  return untangled;
}

}  // namespace talus
