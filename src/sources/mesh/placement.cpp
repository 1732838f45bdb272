#include "sources/mesh/placement.h"

#include <algorithm>

#include "core/fail.h"
#include "core/globe.h"
#include "sources/mesh/anchor.h"
#include "sources/mesh/declared_crs.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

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

glm::dvec3 geodetic_position(const glm::dmat4& to_earth, const glm::dvec3& position) {
  glm::dvec3 place = globe::from_ecef(Ecef(transformed_point(to_earth, position)));
  // A mesh across the antimeridian stays in one piece.
  if (to_earth[3].x < 0 && std::abs(place.x) > 170 && place.x * to_earth[3].y < 0)
    place.x -= std::copysign(360.0, place.x);
  return place;
}

}  // namespace

glm::dvec2 metres_per_unit(const CrsInfo& crs, double y) {
  if (!crs.geographic) return glm::dvec2(crs.unit);
  return globe::degree_size(std::clamp(y * crs.unit, -89.9, 89.9)) * crs.unit;
}

MeshPlacement place_mesh(const std::string& path, const MeshDeclaration& declared,
                         std::span<const glm::dvec3> first, const SourceOptions& options,
                         const std::string& shared_crs, Summary& summary) {
  const MeshAnchor anchor = anchor_mesh(path, declared, first, options, summary);
  MeshPlacement placement;
  placement.y_up = anchor.y_up;
  placement.turn = anchor.turn;
  placement.side_files = anchor.side_files;
  placement.crs = options.crs.empty() ? anchor.crs : options.crs;
  if (placement.crs.empty()) placement.crs = shared_crs;
  placement.crs = with_declared_datum(path, placement.crs, declared.datum, summary);
  CrsInfo crs = placement.crs.empty() ? CrsInfo{} : describe_crs(placement.crs);
  if (crs.geographic && !anchor.to_earth && !could_be_degrees(first, placement.y_up, crs.unit)) {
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

  glm::dvec3 start = placement.y_up ? z_up_from_y_up(first[0]) : first[0];
  if (anchor.to_earth) {
    placement.to_earth = *anchor.to_earth * scaling_by(glm::dvec3(unit.value_or(1)));
    start = geodetic_position(*placement.to_earth, start);
    upwards = 1;
  }
  placement.scale = {across, across, upwards * options.z_scale};
  placement.geographic = crs.geographic;
  placement.crs_metres = metres_per_unit(crs, start.y + anchor.offset.y);
  const double offset_height =
      anchor.offset.z * crs.vertical_unit.value_or(crs.geographic ? 1 : crs.unit) * options.z_scale;
  placement.own_offset = {glm::dvec2(anchor.offset) * placement.crs_metres, offset_height};
  placement.shift = {anchor.offset.x, anchor.offset.y, offset_height + options.z_offset};
  placement.metres = placement.crs_metres;
  return placement;
}

void MeshPlacement::move_by(const glm::dvec3& offset_metres) {
  shift += offset_metres / glm::dvec3(crs_metres, 1);
}

void MeshPlacement::apply(std::span<glm::dvec3> positions, const std::string& path) const {
  for (glm::dvec3& p : positions) {
    if (y_up) p = z_up_from_y_up(p);
    if (turn) p = *turn * p;
    if (to_earth) p = geodetic_position(*to_earth, p);
    p = p * scale + shift;
  }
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
