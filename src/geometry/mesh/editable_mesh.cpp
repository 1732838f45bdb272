#include "geometry/mesh/editable_mesh.h"

#include <unordered_map>

namespace talus {
namespace {

/// Turns a face's corners so that its longest edge comes first.
std::array<uint32_t, 3> longest_edge_first(const EditableMesh& mesh,
                                           std::array<uint32_t, 3> corners) {
  const auto length = [&](size_t edge) {
    const glm::i64vec3 span =
        glm::abs(mesh.vertices[corners[edge]] - mesh.vertices[corners[(edge + 1) % 3]]);
    return span.x + span.y + span.z;
  };
  const size_t longest = std::ranges::max({size_t{0}, size_t{1}, size_t{2}}, {}, length);
  std::ranges::rotate(corners, corners.begin() + longest);
  return corners;
}

/// Splits every face that has the edge from `a` to `b` at `middle`.
void split_edge(EditableMesh& mesh, uint32_t a, uint32_t b, uint32_t middle,
                const Deviation& deviation) {
  for (size_t i = mesh.faces.size(); i-- > 0;) {
    EditableFace face = mesh.faces[i];
    const auto has = [&](uint32_t vertex) { return std::ranges::count(face.corners, vertex) != 0; };
    if (face.corners[0] == no_index || !has(a) || !has(b)) continue;
    mesh.faces[i].corners[0] = no_index;
    if (has(middle)) continue;
    face.deviation.add(deviation);
    for (const uint32_t end : {a, b})
      std::ranges::replace(mesh.faces.emplace_back(face).corners, end, middle);
  }
}

}  // namespace

float EditableMesh::error() const {
  Deviation all;
  for (const EditableFace& face : faces) all.add(face.deviation);
  return all.size();
}

void EditableMesh::compact() {
  std::erase_if(faces, [](const EditableFace& face) { return face.corners[0] == no_index; });
  std::vector<uint32_t> numbers(vertices.size(), no_index);
  for (const EditableFace& face : faces) {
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
  for (EditableFace& face : faces) {
    for (uint32_t& corner : face.corners) corner = numbers[corner];
  }
}

EditableMesh join_meshes(std::span<const EditableMesh> parts, glm::ivec2 middle) {
  size_t vertex_count = 0;
  size_t face_count = 0;
  for (const EditableMesh& part : parts) {
    vertex_count += part.vertices.size();
    face_count += part.faces.size();
  }
  EditableMesh whole;
  whole.vertices.reserve(vertex_count);
  whole.normals.reserve(vertex_count);
  whole.faces.reserve(face_count);

  std::unordered_map<glm::ivec3, uint32_t, LatticePointHash> shared;
  std::vector<uint32_t> numbers;
  for (const EditableMesh& part : parts) {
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
    for (EditableFace face : part.faces) {
      for (uint32_t& corner : face.corners) corner = numbers[corner];
      whole.faces.push_back(face);
    }
  }
  return whole;
}

void dissolve_flat_faces(EditableMesh& mesh, const LatticeRect& borders) {
  bool changed = false;
  // Splitting a flat face makes more of them, each shorter than it was.
  for (size_t i = 0; i < mesh.faces.size(); ++i) {
    const std::array<uint32_t, 3> corners = mesh.faces[i].corners;
    if (corners[0] == no_index) continue;
    const std::array at{mesh.vertices[corners[0]], mesh.vertices[corners[1]],
                        mesh.vertices[corners[2]]};
    if (plan_area(at[0], at[1], at[2]) != 0 || area_normal(at[0], at[1], at[2]) != glm::dvec3(0))
      continue;
    const LatticeRect bounds = plan_bounds(at[0], at[1], at[2]);
    if (bounds.high.x == borders.low.x || bounds.low.x == borders.high.x ||
        bounds.high.y == borders.low.y || bounds.low.y == borders.high.y)
      continue;
    const auto [a, b, middle] = longest_edge_first(mesh, corners);
    split_edge(mesh, a, b, middle, Deviation(mesh.faces[i].deviation));
    changed = true;
  }
  if (changed) mesh.compact();
}

std::vector<uint8_t> vertices_on_sides(const EditableMesh& mesh, const LatticeRect& rect) {
  std::vector<uint8_t> marks(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, marks.begin(), [&](const glm::ivec3& p) {
    return (p.x == rect.low.x ? 1 : 0) | (p.x == rect.high.x ? 2 : 0) |
           (p.y == rect.low.y ? 4 : 0) | (p.y == rect.high.y ? 8 : 0);
  });
  return marks;
}

}  // namespace talus
