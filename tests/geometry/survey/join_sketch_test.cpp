#include "geometry/survey/join_sketch.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>
#include <set>

#include "geometry/scattered/delaunay_triangles.h"

namespace talus {
namespace {

/// On the small lattices, nearly everything touches, overlaps or is rounded onto something else.
SurveySketch gen_tangled_sketch() {
  const uint32_t side = *rc::gen::element(5U, 12U, 60U, 1U << 29);
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  const auto mark = [&] { return SurveyMark{{random() % side, random() % side}, 0}; };
  SurveySketch sketch;
  for (int i = 0; i < 30; ++i) sketch.marks.push_back(mark());
  for (uint32_t ring = 0; ring < 5; ++ring) {
    const SurveyStroke stroke{mark(), mark(), SurveyEdge::breakline, ring};
    if (stroke.from.place != stroke.to.place) sketch.strokes.push_back(stroke);
  }
  return sketch;
}

bool is_constrained_delaunay(const SurveyMesh& mesh) {
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (mesh.turn(mesh.from(edge), mesh.to(edge), mesh.apex(edge)) <= 0) return false;
    const uint32_t twin = mesh.twins[edge];
    if (twin == no_index) continue;
    if (mesh.twins[twin] != edge || mesh.from(twin) != mesh.to(edge)) return false;
    if (mesh.kinds[twin] != mesh.kinds[edge]) return false;
    if (mesh.kinds[edge] == SurveyEdge::loose &&
        lies_in_circle(mesh.places[mesh.from(edge)], mesh.places[mesh.to(edge)],
                       mesh.places[mesh.apex(edge)], mesh.places[mesh.apex(twin)])) {
      return false;
    }
  }
  return true;
}

RC_GTEST_PROP(JoinSketch, GivesAConstrainedDelaunayDiscThatHoldsEveryStroke, ()) {
  const SurveySketch sketch = gen_tangled_sketch();
  const JoinedSketch joined = join_sketch(sketch);
  const SurveyMesh& mesh = joined.mesh;
  RC_ASSERT(is_constrained_delaunay(mesh));
  const auto outer = static_cast<uint32_t>(std::ranges::count(mesh.twins, no_index));
  RC_ASSERT(mesh.triangle_count() + outer + 2 == 2 * mesh.vertex_count());

  std::set<std::pair<uint32_t, uint32_t>> fixed;
  for (uint32_t edge = 0; edge < mesh.edge_count(); ++edge) {
    if (mesh.kinds[edge] == SurveyEdge::loose) continue;
    fixed.insert({{mesh.from(edge), mesh.to(edge)}, {mesh.to(edge), mesh.from(edge)}});
  }
  for (const SurveyStroke& stroke : sketch.strokes) {
    const glm::ivec2 along = stroke.to.place - stroke.from.place;
    glm::ivec2 covered(0);
    for (const SurveyPiece& piece : joined.ring_pieces) {
      if (piece.ring != stroke.ring) continue;
      RC_ASSERT(fixed.contains({piece.from, piece.to}));
      const int64_t aside = twice_area(stroke.from.place, stroke.to.place, mesh.places[piece.to]);
      RC_ASSERT(2 * std::abs(aside) <= std::abs(along.x) + std::abs(along.y));
      covered += mesh.places[piece.to] - mesh.places[piece.from];
    }
    RC_ASSERT((covered == along || covered == -along));
  }
}

RC_GTEST_PROP(SurveyMesh, SplittingKeepsTheCirclesEmpty, ()) {
  SurveyMesh mesh = join_sketch(gen_tangled_sketch()).mesh;
  for (uint32_t edge = 0, count = mesh.edge_count(); edge < count; edge += 7) {
    if (mesh.kinds[edge] == SurveyEdge::loose) mesh.split(edge);
  }
  RC_ASSERT(is_constrained_delaunay(mesh));
}

}  // namespace
}  // namespace talus
