#include "sources/mesh/anchor.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "inputs/crs/crs.h"
#include "sources/mesh/axis_order.h"
#include "sources/mesh/declared_crs.h"
#include "sources/mesh/readers/transforms.h"
#include "sources/mesh/side_files.h"

namespace talus {
namespace {

constexpr const char* wgs84_3d_crs = "EPSG:4979";

bool is_near_earths_surface(const glm::dvec3& earth_centred) {
  constexpr double margin = 5e4;
  const double radius = glm::length(earth_centred);
  return radius > globe::polar_radius - margin && radius < globe::equatorial_radius + margin;
}

glm::dmat4 tangent_frame(const Geodetic& origin) {
  return translation_by(globe::to_ecef(origin)) *
         glm::dmat4(globe::east_north_up(LonLat(glm::dvec2(origin))));
}

/// A mesh that spans a degree would be a hundred kilometres wide.
bool are_surely_metres(std::span<const glm::dvec3> positions) {
  Box3 box;
  for (const glm::dvec3& position : positions) box.add(position);
  return std::min(box.size().x, box.size().y) > 1;
}

void anchor_at_centre(const glm::dvec3& centre, const glm::dvec3& vertex, MeshAnchor& anchor) {
  if (is_near_earths_surface(centre + vertex)) {
    anchor.to_earth = translation_by(centre);
  } else {
    anchor.offset = centre;
  }
}

/// RealityCapture does not document the order in which its matrix gives the axes, and real files
/// differ. Takes the one order that puts `vertex` on the ground in the CRS's area, if there is one.
bool settle_turn(SidePlace& side, const glm::dvec3& vertex) {
  // In feet too.
  constexpr double farthest_height = 4e4;
  if (is_earth_centred(side.crs)) return false;
  const glm::dmat3 next_axis(0, 1, 0, 0, 0, 1, 1, 0, 0);
  std::vector<glm::dmat3> fitting;
  for (const glm::dmat3& order : {glm::dmat3(1), next_axis, next_axis * next_axis}) {
    const glm::dvec3 place = order * (*side.turn * vertex + side.offset);
    if (std::abs(place.z) < farthest_height &&
        glm::length(glm::dvec2(place)) > least_map_coordinate &&
        is_near_area_of(side.crs, glm::dvec2(place))) {
      fitting.push_back(order);
    }
  }
  if (fitting.size() != 1) return false;
  side.turn = fitting[0] * *side.turn;
  side.offset = fitting[0] * side.offset;
  return true;
}

/// Returns the turn that undoes an export's, or else leaves a doubt in `side`.
std::optional<glm::dmat3> turn_back(SidePlace& side, const std::string& path,
                                    const MeshDeclaration& declared, const glm::dvec3& vertex,
                                    const MeshOptions& options) {
  const bool user_says = options.up || options.unit;
  const bool is_explained = side.doubt.empty() || side.may_be_whole;
  // An FBX file has axes and a unit of its own, and the matrix may or may not allow for them.
  if (is_explained && !user_says && !declared.format.starts_with("FBX") &&
      settle_turn(side, vertex))
    return side.turn;
  if (!user_says && !declared.up) {
    fail(
        "{}: {}, and {} does not lead back to the map. Export it with no transformation, or give "
        "--up and --mesh-unit.",
        path, turned_mesh_doubt, side.files.front());
  }
  side.doubt = turned_mesh_doubt;
  side.may_be_whole = false;
  return std::nullopt;
}

/// Why the side files cannot place a mesh whose first vertex, with z up, is `vertex`. Empty if they
/// can.
std::string doubt_about(const SidePlace& side, const glm::dvec3& vertex) {
  if (is_earth_centred(side.crs) && !is_near_earths_surface(side.offset + vertex))
    return "it puts the mesh far from the Earth's surface";
  const bool is_whole = side.may_be_whole && glm::length(glm::dvec2(vertex)) > least_map_coordinate;
  return is_whole ? "" : side.doubt;
}

void anchor_by_side_files(const SidePlace& side, const glm::dvec3& vertex,
                          std::span<const glm::dvec3> first, MeshAnchor& anchor, Summary& summary) {
  const std::string& file = side.files.front();
  if (is_earth_centred(side.crs)) {
    anchor.to_earth = translation_by(side.offset);
  } else if (side.tangent_point) {
    anchor.to_earth =
        tangent_frame(Geodetic(LonLat(*side.tangent_point), 0)) * translation_by(side.offset);
  } else {
    if (!side.crs.empty()) anchor.crs = declared_wkt(file, side.crs, summary);
    const glm::dvec2 origin(side.offset);
    // Programs write some formats, such as DXF, with whole coordinates beside the same side files.
    const bool is_whole = glm::length(origin) > least_map_coordinate &&
                          glm::distance(glm::dvec2(vertex), origin) < glm::length(origin) / 2;
    if (describe_crs(anchor.crs).geographic && origin != glm::dvec2(0) &&
        are_surely_metres(first)) {
      if (std::abs(origin.y) > 90)
        fail("{}: expected a longitude and then a latitude as the origin", file);
      anchor.to_earth = tangent_frame(Geodetic(side.offset));
    } else if (!is_whole) {
      anchor.offset = side.offset;
    }
  }
}

/// Names no mesh, so that all the tiles of a model share one note.
void note_side_files(const MeshAnchor& anchor, Summary& summary) {
  if (anchor.crs.empty() && anchor.offset == glm::dvec3(0)) return;
  std::string what = anchor.crs.empty() ? "no CRS" : describe_crs(anchor.crs).name;
  if (anchor.to_earth) what = "metres from a point, which became " + what;
  if (anchor.offset != glm::dvec3(0))
    what += fmt::format(", with the origin at {}, {}, {}", anchor.offset.x, anchor.offset.y,
                        anchor.offset.z);
  std::string files;
  for (const std::string& file : anchor.side_files) files += (files.empty() ? "" : " and ") + file;
  summary.note(fmt::format("a mesh's place was read from {}: {}", files, what));
}

}  // namespace

MeshAnchor anchor_mesh(const std::string& path, const MeshDeclaration& declared,
                       std::span<const glm::dvec3> first, const SourceOptions& options,
                       Summary& summary) {
  const bool has_own_centre = declared.centre && !declared.is_centre_on_map;
  std::optional<SidePlace> side;
  if (declared.crs.empty() && !has_own_centre)
    side = find_side_place(path, options.encoding, declared.is_centre_on_map);
  // FBX names its axes in each file, and so overrules a program's habit.
  const bool is_z_up = side && side->is_z_up && !declared.format.starts_with("FBX");
  MeshAnchor anchor;
  if (side && side->turn) anchor.turn = turn_back(*side, path, declared, first[0], options.mesh);
  anchor.y_up = options.mesh.up ? options.mesh.up == UpAxis::y
                                : !is_z_up && !anchor.turn && declared.up == UpAxis::y;
  const glm::dvec3 vertex =
      anchor.y_up ? z_up_from_y_up(first[0]) : anchor.turn.value_or(glm::dmat3(1)) * first[0];
  if (side && !side->warning.empty() && options.crs.empty()) summary.warn(side->warning);

  if (!declared.crs.empty() && options.crs.empty())
    anchor.crs = declared_wkt(path, declared.crs, summary);
  if (has_own_centre) anchor_at_centre(*declared.centre, vertex, anchor);
  const std::string doubt = side ? doubt_about(*side, vertex) : "";
  const bool is_placed = side && doubt.empty();
  if (is_placed) anchor_by_side_files(*side, vertex, first, anchor, summary);
  if (!doubt.empty() && (options.crs.empty() || options.mesh.offsets.empty())) {
    summary.warn(
        fmt::format("{}: {} cannot place it, since {}. Give --source-crs and --mesh-offsets.", path,
                    side->files.front(), doubt));
  }
  if (side) anchor.side_files = side->files;
  if (declared.is_centre_on_map) {
    anchor.offset = *declared.centre;
    if (anchor.crs.empty() && options.crs.empty()) {
      summary.warn(
          fmt::format("{}: its CESIUM_RTC holds an offset on a map, as OpenDroneMap writes it, but "
                      "nothing names the UTM zone. Give --source-crs.",
                      path));
    }
  }
  if (anchor.to_earth && anchor.crs.empty()) anchor.crs = wgs84_3d_crs;

  if (anchor.to_earth && !options.crs.empty() && !describe_crs(options.crs).geographic) {
    if (options.mesh.offsets.empty()) {
      fail(
          "{}: {} gives its place on the globe, so its coordinates are not in {}. Leave out "
          "--source-crs.",
          path, side ? side->files.front() : "its CESIUM_RTC", describe_crs(options.crs).name);
    }
    anchor.to_earth.reset();
  } else if (is_placed) {
    note_side_files(anchor, summary);
  }
  return anchor;
}

}  // namespace talus
