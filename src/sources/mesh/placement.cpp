#include "sources/mesh/placement.h"

#include <ogr_spatialref.h>

#include <algorithm>

#include "core/fail.h"
#include "core/globe.h"
#include "core/text.h"
#include "inputs/crs/proj_database.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

/// Text from a file must not make GDAL open another file or a URL.
bool read_declared_crs(const std::string& text, OGRSpatialReference& crs) {
  return crs.SetFromUserInput(text.c_str(),
                              OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) ==
         OGRERR_NONE;
}

std::string declared_wkt(const std::string& path, const std::string& text, Summary& summary) {
  const GdalSession quiet;
  OGRSpatialReference crs;
  char* wkt = nullptr;
  const std::array<const char*, 2> options{"FORMAT=WKT2", nullptr};
  if (read_declared_crs(text, crs) && (crs.IsProjected() || crs.IsGeographic())) {
    crs.exportToWkt(&wkt, options.data());
  }
  std::string result = wkt == nullptr ? "" : wkt;
  CPLFree(wkt);
  if (result.empty()) {
    summary.warn(
        fmt::format("{}: its CRS {} is not a known map CRS and was ignored. Name one with "
                    "--source-crs.",
                    path, quoted_excerpt(text)));
  }
  return result;
}

/// `crs` with the vertical datum that a file names, unless it has one.
std::string with_declared_datum(const std::string& path, const std::string& crs,
                                const std::string& datum, Summary& summary) {
  if (crs.empty() || datum.empty() || !describe_crs(crs).vertical_name.empty()) return crs;
  if (const std::optional<std::string> both = with_datum_named(crs, datum)) return *both;
  summary.warn(fmt::format(
      "{}: its vertical datum {} is not one that PROJ knows, so its heights were taken to be above "
      "sea level. --geoid gives a grid for them.",
      path, quoted_excerpt(datum)));
  return crs;
}

/// The majority of the positions decides, so that one stray vertex cannot change the answer.
bool could_be_degrees(std::span<const glm::dvec3> positions, bool y_up, double unit) {
  const auto inside = std::ranges::count_if(positions, [&](const glm::dvec3& p) {
    return std::abs(p.x * unit) <= 360 && std::abs((y_up ? p.z : p.y) * unit) <= 90;
  });
  return static_cast<size_t>(inside) * 2 > positions.size();
}

void note_unit(const std::string& path, const MeshDeclaration& declared, const glm::dvec3& vertex,
               Summary& summary) {
  if (!declared.unit || *declared.unit == 1) return;
  // Maps in metres are often drawn on a template that says inches or millimetres.
  if (*declared.unit < 0.1 &&
      std::min(std::abs(vertex.x), std::abs(vertex.y) + std::abs(vertex.z)) > 1e5) {
    summary.warn(
        fmt::format("{}: it declares a unit of {:.9g} m, which was applied, but {}, {} looks like "
                    "a place on a map. If those are metres, give --mesh-unit 1.",
                    path, *declared.unit, vertex.x, vertex.y));
  } else {
    summary.note(
        fmt::format("a mesh declares a unit of {:.9g} m, which was applied. If that is wrong, give "
                    "--mesh-unit.",
                    *declared.unit));
  }
}

}  // namespace

glm::dvec2 metres_per_unit(const CrsInfo& crs, double y) {
  if (!crs.geographic) return glm::dvec2(crs.unit);
  return globe::degree_size(std::clamp(y * crs.unit, -89.9, 89.9)) * crs.unit;
}

bool is_north_first(const std::string& declared_crs) {
  const GdalSession quiet;
  OGRSpatialReference crs;
  if (!read_declared_crs(declared_crs, crs)) return false;
  crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  const std::vector<int>& axes = crs.GetDataAxisToSRSAxisMapping();
  return !axes.empty() && axes[0] == 2;
}

MeshPlacement place_mesh(const std::string& path, const MeshDeclaration& declared,
                         std::span<const glm::dvec3> first, const SourceOptions& options,
                         const std::string& shared_crs, Summary& summary) {
  MeshPlacement placement;
  placement.y_up = (options.mesh.up ? options.mesh.up : declared.up) == UpAxis::y;
  placement.crs = options.crs;
  if (placement.crs.empty() && !declared.crs.empty()) {
    placement.crs = declared_wkt(path, declared.crs, summary);
  }
  if (placement.crs.empty()) placement.crs = shared_crs;
  placement.crs = with_declared_datum(path, placement.crs, declared.datum, summary);
  CrsInfo crs = placement.crs.empty() ? CrsInfo{} : describe_crs(placement.crs);
  if (crs.geographic && !could_be_degrees(first, placement.y_up, crs.unit)) {
    const std::string cause = fmt::format("{}: coordinates such as {}, {} cannot be in {}", path,
                                          first[0].x, first[0].y, crs.name);
    if (!options.crs.empty() || !shared_crs.empty())
      fail("{}. Give the right --source-crs.", cause);
    summary.warn(cause + ", which it declares. They were taken as metres; see --source-crs.");
    placement.crs.clear();
    crs = {};
  }

  const std::optional<double> unit = options.mesh.unit ? options.mesh.unit : declared.unit;
  double across = crs.geographic || !unit ? 1 : *unit / crs.unit;
  // A drawing in "feet" on a grid in survey feet means the grid's feet.
  if (!placement.crs.empty() && std::abs(across - 1) < 1e-5) across = 1;
  double upwards = unit.value_or(crs.vertical_unit.value_or(crs.geographic ? 1 : crs.unit));
  if (declared.height_unit && !options.mesh.unit) upwards = *declared.height_unit;
  if (!unit && !crs.vertical_unit && upwards != 1) {
    summary.note("mesh heights were taken to be in the unit of the CRS. If not, give --z-scale.");
  }
  if (!options.mesh.unit) note_unit(path, declared, first[0], summary);

  placement.scale = {across, across, upwards * options.z_scale};
  placement.shift.z = options.z_offset;
  placement.geographic = crs.geographic;
  placement.crs_metres = metres_per_unit(crs, placement.y_up ? -first[0].z : first[0].y);
  placement.metres = placement.crs_metres;
  return placement;
}

void MeshPlacement::move_by(const glm::dvec3& offset_metres) {
  shift += offset_metres / glm::dvec3(crs_metres, 1);
}

void MeshPlacement::apply(std::span<glm::dvec3> positions, const std::string& path) const {
  for (glm::dvec3& p : positions) p = (y_up ? z_up_from_y_up(p) : p) * scale + shift;
  if (!reprojection) return;
  std::vector<glm::dvec2> plan(positions.begin(), positions.end());
  reprojection->apply(plan);
  for (size_t i = 0; i < plan.size(); ++i) {
    if (!std::isfinite(plan[i].x + plan[i].y)) {
      fail("{}: the vertex at {}, {} has no place in the terrain's CRS. Check --source-crs.", path,
           positions[i].x, positions[i].y);
    }
    positions[i] = {plan[i], positions[i].z};
  }
}

}  // namespace talus
