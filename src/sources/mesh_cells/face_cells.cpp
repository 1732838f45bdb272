#include "sources/mesh_cells/face_cells.h"

namespace talus {

PlainTriangles plain_triangles(const LatticeMesh& mesh) {
  PlainTriangles plain{std::vector<glm::dvec3>(mesh.vertices.size())};
  for (uint32_t i = 0; i < plain.positions.size(); ++i) plain.positions[i] = mesh.position(i);
  plain.triangles.reserve(mesh.faces.size());
  for (const Face& face : mesh.faces)
    plain.triangles.emplace_back(face.corners[0], face.corners[1], face.corners[2]);
  return plain;
}

PlainTriangles FaceCells::load_plain(const Box2& box) const {
  RepairedMesh loaded = load(box);
  PlainTriangles plain = plain_triangles(loaded.mesh);
  plain.counts = std::move(loaded.counts);
  plain.reach = loaded.reach;
  return plain;
}

}  // namespace talus
