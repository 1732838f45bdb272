#include "export/cad/cad_faces.h"

#include <glm/geometric.hpp>

#include "export/in_order.h"
#include "geometry/mesh/repair.h"
#include "geometry/one_height/tin_joiner.h"
#include "geometry/one_height/top_faces.h"

namespace talus {
namespace {

struct TileFromAbove {
  OpenTin tin;
  int64_t walls = 0;
  /// Twice the plan area that lay under other faces, in square steps.
  double covered = 0;
};

/// It covers no ground, and is too tall to be a sliver that rounding has stood up.
bool is_wall_without_room(const LooseFace& face) {
  constexpr double sliver_steps = 4;
  const auto& [a, b, c] = face.corners;
  const double length = std::max(glm::length(glm::dvec3(b - a)), glm::length(glm::dvec3(c - a)));
  return face.area() <= 0 && glm::length(area_normal(a, b, c)) > sliver_steps * length;
}

TileFromAbove tile_from_above(const CadTiles& tiles, size_t tile) {
  std::vector<LooseFace> faces = tiles.faces(tile);
  TileFromAbove seen;
  for (LooseFace& face : faces) {
    // A ceiling with no roof is the highest surface, as it is to a height query.
    auto& [a, b, c] = face.corners;
    if (facing_of(a, b, c) == Facing::down && !tiles.pyramid().on_globe()) std::swap(b, c);
    seen.walls += is_wall_without_room(face) ? 1 : 0;
    seen.covered += static_cast<double>(face.area());
  }
  faces = top_faces(std::move(faces));
  for (const LooseFace& face : faces) seen.covered -= static_cast<double>(face.area());
  seen.tin = tiles.place(tile, faces);
  return seen;
}

void report_leaning(int64_t walls, int64_t moved, double covered_area, Summary& summary) {
  summary.count("vertical_faces_replaced", walls);
  summary.count("wall_points_moved", moved);
  if (walls > 0) {
    summary.note(
        "a TIN has one height at each place, so walls lean by about a lattice step, and those that "
        "stand free are left out; --to dxf keeps them");
  }
  // Less than this comes of rounding.
  constexpr double least_area = 0.1;
  if (covered_area < least_area) return;
  summary.set("covered_area_left_out_m2", std::round(covered_area * 10) / 10);
  summary.note("where faces lie over others, only the highest are kept; --to dxf keeps them all");
}

void visit_tin(const CadTiles& tiles, const RunOptions& run, Summary& summary,
               const TinJoiner::Output& use) {
  const bool on_globe = tiles.pyramid().on_globe();
  TinJoiner joiner({.cell = tiles.cell(), .closes_gaps = on_globe}, use);
  int64_t walls = 0;
  double covered = 0;
  make_in_order(
      tiles.size(), run, [&](size_t i) { return tile_from_above(tiles, i); },
      [&](size_t i, const TileFromAbove& tile) {
        joiner.add(tiles.first_cell(i), tile.tin);
        walls += tile.walls;
        covered += tile.covered;
      });
  joiner.finish();
  const double steps = tiles.steps_per_metre();
  if (!on_globe) report_leaning(walls, joiner.moved_points(), covered / 2 / steps / steps, summary);
}

/// For a local terrain, whose tiles meet exactly.
void visit_as_stored(const CadTiles& tiles, const RunOptions& run, const TinJoiner::Output& use) {
  make_in_order(
      tiles.size(), run, [&](size_t i) { return tiles.place(i, tiles.faces(i)); },
      [&](size_t /*i*/, const OpenTin& tile) {
        for (const TinFace& face : tile.faces) {
          JoinedFace whole{.material = face.material};
          for (size_t i = 0; i < 3; ++i)
            whole.corners[i] = {tile.places[face.places[i]].at, face.heights[i] * parts_per_step};
          use(whole);
        }
      });
}

}  // namespace

CadTotals visit_cad_faces(const CadTiles& tiles, CadShape shape, const RunOptions& run,
                          Summary& summary, const std::function<void(const CadFace&)>& use) {
  CadTotals totals;
  const double parts_per_metre = tiles.steps_per_metre() * parts_per_step;
  const auto in_metres = [&](const JoinedFace& joined) {
    CadFace face{.ids = joined.ids, .material = joined.material};
    for (size_t i = 0; i < 3; ++i) {
      face.corners[i] = glm::dvec3(joined.corners[i]) / parts_per_metre;
      totals.extent.add(face.corners[i]);
    }
    const auto& [a, b, c] = face.corners;
    const glm::dvec3 normal = glm::cross(b - a, c - a) / 2.0;
    totals.plan_area += std::max(normal.z, 0.0);
    totals.slope_area += glm::length(normal);
    ++totals.faces;
    use(face);
  };
  if (shape == CadShape::tin || tiles.pyramid().on_globe()) {
    visit_tin(tiles, run, summary, in_metres);
  } else {
    visit_as_stored(tiles, run, in_metres);
  }
  if (totals.faces == 0) tiles.fail_as_empty();
  summary.set("triangles", totals.faces);
  summary.set("area_m2", std::round(totals.plan_area * 1000) / 1000);
  if (constexpr int64_t many_faces = 4'000'000; totals.faces > many_faces) {
    summary.note(
        "CAD programs are slow with millions of faces; --bounds, --level or a cook with a larger "
        "--max-error gives fewer");
  }
  return totals;
}

}  // namespace talus
