#include "sources/mesh_cells/face_cells.h"

namespace talus {

PlainTriangles plain_triangles(RepairedMesh loaded) {
  const LatticeMesh& mesh = loaded.mesh;
  PlainTriangles plain{
      std::vector<glm::dvec3>(mesh.vertices.size()), {}, std::move(loaded.counts), loaded.reach};
  for (uint32_t i = 0; i < plain.positions.size(); ++i) plain.positions[i] = mesh.position(i);
  plain.triangles.reserve(mesh.faces.size());
  for (const Face& face : mesh.faces)
    plain.triangles.emplace_back(face.corners[0], face.corners[1], face.corners[2]);
  return plain;
}

}  // namespace talus
