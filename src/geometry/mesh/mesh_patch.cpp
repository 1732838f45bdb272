#include "geometry/mesh/mesh_patch.h"

#include <unordered_map>

namespace talus {

float MeshPatch::error() const {
  Deviation all;
  for (const PatchFace& face : faces) all.add(face.deviation);
  return all.size();
}

void MeshPatch::compact() {
  std::erase_if(faces, [](const PatchFace& face) { return face.corners[0] == no_index; });
  std::vector<uint32_t> numbers(vertices.size(), no_index);
  for (const PatchFace& face : faces) {
    for (const uint32_t corner : face.corners) numbers[corner] = 0;
  }
  uint32_t count = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] == no_index) continue;
    vertices[count] = vertices[i];
    normals[count] = normals[i];
    numbers[i] = count++;
  }
  vertices.resize(count);
  normals.resize(count);
  for (PatchFace& face : faces) {
    for (uint32_t& corner : face.corners) corner = numbers[corner];
  }
}

MeshPatch join_patches(std::span<const MeshPatch> parts, glm::ivec2 middle) {
  size_t vertex_count = 0;
  size_t face_count = 0;
  for (const MeshPatch& part : parts) {
    vertex_count += part.vertices.size();
    face_count += part.faces.size();
  }
  MeshPatch whole;
  whole.vertices.reserve(vertex_count);
  whole.normals.reserve(vertex_count);
  whole.faces.reserve(face_count);

  std::unordered_map<glm::ivec3, uint32_t, LatticePointHash> shared;
  std::vector<uint32_t> numbers;
  for (const MeshPatch& part : parts) {
    numbers.resize(part.vertices.size());
    for (size_t i = 0; i < numbers.size(); ++i) {
      const glm::ivec3& point = part.vertices[i];
      const auto fresh = static_cast<uint32_t>(whole.vertices.size());
      const bool on_line = point.x == middle.x || point.y == middle.y;
      numbers[i] = on_line ? shared.try_emplace(point, fresh).first->second : fresh;
      if (numbers[i] != fresh) continue;
      whole.vertices.push_back(point);
      whole.normals.push_back(part.normals[i]);
    }
    for (PatchFace face : part.faces) {
      for (uint32_t& corner : face.corners) corner = numbers[corner];
      whole.faces.push_back(face);
    }
  }
  return whole;
}

std::vector<uint8_t> vertices_on_sides(const MeshPatch& patch, const LatticeRect& rect) {
  std::vector<uint8_t> marks(patch.vertices.size());
  std::ranges::transform(patch.vertices, marks.begin(), [&](const glm::ivec3& p) {
    return p.x == rect.low.x || p.x == rect.high.x || p.y == rect.low.y || p.y == rect.high.y;
  });
  return marks;
}

}  // namespace talus
