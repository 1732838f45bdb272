#include "geometry/survey/survey_surface.h"

#include <fmt/core.h>

#include "geometry/survey/contour_ground.h"
#include "geometry/survey/drape_strokes.h"
#include "geometry/survey/join_sketch.h"
#include "geometry/survey/keep_enclosed.h"
#include "geometry/survey/part_walls.h"
#include "geometry/survey/peel_outline.h"
#include "geometry/survey/survey_lattice.h"

namespace talus {
namespace {

void report_conflicts(const SurveyConflicts& conflicts, const SurveyLattice& lattice,
                      Summary& summary) {
  summary.count("survey_points_repeated", conflicts.repeated_points);
  summary.count("survey_line_crossings", conflicts.crossings);
  summary.count("survey_height_conflicts", conflicts.places);
  if (conflicts.places == 0) return;
  const glm::dvec3 worst = lattice.point_of({conflicts.worst_place, conflicts.worst_difference});
  summary.warn(fmt::format(
      "The survey's points or lines give heights more than {} m apart at {} {}, by up to {:.2f} m "
      "at ({:.3f}, {:.3f}). A breakline overrules a contour, and a line a point; between equals "
      "the middle height is used.",
      survey_conflict / 1000, conflicts.places, conflicts.places == 1 ? "place" : "places", worst.z,
      worst.x, worst.y));
}

/// What would be triangulated as this ground again, with its outline as ring 0.
SurveySketch sketch_of_ground(const JoinedSketch& ground) {
  const SurveyMesh& mesh = ground.mesh;
  SurveySketch sketch{.marks_are_final = true};
  for (uint32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    sketch.marks.push_back({mesh.places[vertex], mesh.heights[vertex]});
  }
  const auto add = [&](const SurveyPiece& piece) {
    sketch.strokes.push_back(
        {sketch.marks[piece.from], sketch.marks[piece.to], piece.kind, piece.ring});
  };
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (mesh.twins[edge] == no_index) {
      add({mesh.from(edge), mesh.to(edge), SurveyEdge::outline, 0});
    } else if (mesh.kinds[edge] != SurveyEdge::loose && mesh.is_first(edge)) {
      add({mesh.from(edge), mesh.to(edge), mesh.kinds[edge]});
    }
  }
  for (const SurveyPiece& piece : ground.ring_pieces) add(piece);
  return sketch;
}

/// Adds the lines that lack heights, and cuts the ground to its boundaries and holes.
SurveyMesh trimmed_ground(JoinedSketch ground, const LaidSurvey& laid) {
  SurveySketch sketch = sketch_of_ground(ground);
  drape_strokes(ground.mesh, laid.unmeasured, sketch.strokes);
  ground = {};
  ground = join_sketch(std::move(sketch));
  keep_enclosed(ground.mesh, ground.ring_pieces, laid.rings);
  return std::move(ground.mesh);
}

SurveySurface surface_of_mesh(const SurveyMesh& mesh, const SurveyLattice& lattice) {
  SurveySurface surface;
  std::vector<uint32_t> numbers(mesh.vertex_count(), no_index);
  for (const uint32_t corner : mesh.corners) numbers[corner] = 0;
  for (uint32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (numbers[vertex] == no_index) continue;
    numbers[vertex] = static_cast<uint32_t>(surface.positions.size());
    surface.positions.push_back(lattice.point_of({mesh.places[vertex], mesh.heights[vertex]}));
  }
  surface.triangles.reserve(mesh.triangle_count());
  for (uint32_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto [a, b, c] = mesh.corners_of(triangle);
    surface.triangles.emplace_back(numbers[a], numbers[b], numbers[c]);
  }
  return surface;
}

}  // namespace

SurveySurface survey_surface(const Survey& survey, Summary& summary) {
  const SurveyLattice lattice(survey);
  const std::optional<Survey> parted = with_walls_parted(survey, lattice, summary);
  LaidSurvey laid = lattice.lay(parted ? *parted : survey);
  JoinedSketch ground = join_sketch(std::move(laid.measured));
  report_conflicts(ground.conflicts, lattice, summary);
  if (ground.mesh.corners.empty()) return {};
  peel_outline(ground.mesh);
  shape_contour_ground(ground.mesh);
  if (laid.unmeasured.empty() && ground.ring_pieces.empty()) {
    return surface_of_mesh(ground.mesh, lattice);
  }
  return surface_of_mesh(trimmed_ground(std::move(ground), laid), lattice);
}

}  // namespace talus
