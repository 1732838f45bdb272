#include "geometry/mesh/collapse.h"

#include "geometry/mesh/edge_collapser.h"
#include "geometry/mesh/mesh_distance.h"

namespace talus {

void collapse_edges(EditableMesh& mesh, const LatticeRect& borders, float least,
                    std::span<const FaceGoal> goals) {
  constexpr float growth = 1.3F;
  const auto faces_wanted_at = [&](float limit) {
    size_t faces = SIZE_MAX;
    for (const FaceGoal& goal : goals) {
      if (limit <= goal.limit) faces = std::min(faces, goal.faces);
    }
    return faces;
  };
  float limit = std::max({least, mesh.error() / 4, 1.F});
  if (mesh.faces.size() <= faces_wanted_at(limit)) return;

  const EditableMesh before = mesh;
  const TriangleTree before_tree(before);
  EdgeCollapser collapser(mesh, before, before_tree, borders);
  float reached = limit;
  while (collapser.face_count() > faces_wanted_at(limit)) {
    const size_t wanted = faces_wanted_at(limit);
    const size_t count = collapser.face_count();
    collapser.drop_small_parts(limit);
    for (size_t last = 2 * count; 32 * (last - collapser.face_count()) > last;) {
      last = collapser.face_count();
      collapser.run(limit, wanted);
    }
    if (collapser.face_count() < count) reached = limit;
    limit *= growth;
  }
  measure_deviations(mesh, before, before_tree, reached);
  mesh.compact();
}

}  // namespace talus
