#include "geometry/mesh/vertex_remover.h"

#include <hwy/cache_control.h>

#include <limits>
#include <utility>

namespace talus {
namespace {

constexpr float irremovable = std::numeric_limits<float>::infinity();

/// Corners 0, 1 and 2 lead to 1, 2 and 0, and back to 2, 0 and 1: tables of two bits each.
uint32_t next_edge(uint32_t edge) { return (edge & ~3U) | (0b001001U >> (2 * (edge & 3)) & 3); }
uint32_t previous_edge(uint32_t edge) { return (edge & ~3U) | (0b010010U >> (2 * (edge & 3)) & 3); }

}  // namespace

VertexRemover::VertexRemover(EditableMesh& mesh, std::vector<uint8_t> locked)
    : mesh_(mesh),
      locked_(std::move(locked)),
      twins_(4 * mesh.faces.size(), no_index),
      edge_from_(mesh.vertices.size(), no_index),
      face_counts_(mesh.vertices.size()) {
  link_edges();
}

void VertexRemover::link_edges() {
  // For each vertex, a list of the edges that start there.
  std::vector<uint32_t> following(twins_.size());
  for (uint32_t face = 0; face < mesh_.faces.size(); ++face) {
    const std::array<uint32_t, 3>& corners = mesh_.faces[face].corners;
    const auto& at = mesh_.vertices;
    const bool is_ground = !mesh_.faces[face].is_wall() &&
                           plan_area(at[corners[0]], at[corners[1]], at[corners[2]]) > 0;
    for (uint32_t i = 0; i < 3; ++i) {
      ++face_counts_[corners[i]];
      if (is_ground) {
        following[4 * face + i] = std::exchange(edge_from_[corners[i]], 4 * face + i);
      } else {
        locked_[corners[i]] = 1;
      }
    }
  }
  std::array<uint32_t, Star::most_faces> edges{};
  std::array<uint32_t, Star::most_faces> ahead{};
  std::array<uint32_t, Star::most_faces> behind{};
  // While a vertex is looked at: for each neighbour, the edge that comes from it.
  constexpr uint32_t ambiguous = no_index - 1;
  std::vector<uint32_t> arriving(edge_from_.size(), no_index);
  for (uint32_t vertex = 0; vertex < edge_from_.size(); ++vertex) {
    if (face_counts_[vertex] > Star::most_faces) {
      locked_[vertex] = 1;
      continue;
    }
    size_t count = 0;
    for (uint32_t edge = edge_from_[vertex]; edge != no_index; edge = following[edge], ++count) {
      edges[count] = edge;
      ahead[count] = start_of(next_edge(edge));
      behind[count] = start_of(previous_edge(edge));
      uint32_t& slot = arriving[behind[count]];
      slot = slot == no_index ? previous_edge(edge) : ambiguous;
    }
    for (size_t i = 0; i < count; ++i) {
      const uint32_t twin = arriving[ahead[i]];
      if (twin >= ambiguous) continue;
      const uint32_t rival = twins_[twin];
      if (rival == no_index) {
        twins_[edges[i]] = twin;
        twins_[twin] = edges[i];
      } else if (rival != edges[i]) {
        twins_[rival] = twins_[twin] = no_index;
        arriving[ahead[i]] = ambiguous;
      }
    }
    for (size_t i = 0; i < count; ++i) arriving[behind[i]] = no_index;
  }
}

void VertexRemover::prefetch(uint32_t vertex) const {
  const uint32_t edge = edge_from_[vertex];
  if (edge == no_index) return;
  hwy::Prefetch(&twins_[edge]);
  hwy::Prefetch(&mesh_.faces[edge / 4]);
}

void VertexRemover::gather_from(uint32_t vertex, uint32_t first) {
  const glm::ivec3* const vertices = mesh_.vertices.data();
  const EditableFace* const faces = mesh_.faces.data();
  const uint32_t* const twins = twins_.data();
  const glm::ivec3 centre = vertices[vertex];
  const uint32_t first_material = look_of(faces[first / 4]);
  uint32_t other_materials = 0;
  int size = 0;
  uint32_t edge = first;
  do {
    const EditableFace& face = faces[edge / 4];
    const uint32_t neighbour = face.corners[next_edge(edge) % 4];
    spokes_[size] = edge;
    ring_[size] = neighbour;
    star_.ring[size] = vertices[neighbour] - centre;
    star_.deviations[size++] = face.deviation;
    other_materials |= look_of(face) ^ first_material;
    edge = twins[previous_edge(edge)];
  } while (edge != first && edge != no_index);
  closed_ = edge == first;
  one_material_ = other_materials == 0;
  star_.size = size;
  ring_[size] = start_of(previous_edge(spokes_[size - 1]));
  star_.ring[size] = vertices[ring_[size]] - centre;
}

bool VertexRemover::gather(uint32_t vertex) {
  uint32_t first = edge_from_[vertex];
  if (first == no_index || face_counts_[vertex] > Star::most_faces) return false;
  gather_from(vertex, first);
  if (!closed_ && twins_[first] != no_index) {
    while (twins_[first] != no_index) first = next_edge(twins_[first]);
    gather_from(vertex, first);
  }
  return face_counts_[vertex] == static_cast<uint32_t>(star_.size);
}

int VertexRemover::find_material_spokes(std::array<int, 2>& found) const {
  if (one_material_) return 0;
  int count = 0;
  uint32_t before = material(closed_ ? star_.size - 1 : 0);
  for (int k = 0; k < star_.size; ++k) {
    if (std::exchange(before, material(k)) == material(k)) continue;
    if (count < 2) found[count] = k;
    ++count;
  }
  return count;
}

float VertexRemover::plan_closed(uint32_t vertex, float limit, Freedom freedom) {
  std::array<int, 2> spokes{};
  const int count = find_material_spokes(spokes);
  if (count == 0) return star_.fill_closed(0, limit);
  if (count != 2) return irremovable;
  if (star_.turn(spokes[0], spokes[1]) < 0) std::swap(spokes[0], spokes[1]);
  const int divide = (spokes[1] - spokes[0] + star_.size) % star_.size;
  gather_from(vertex, spokes_[spokes[0]]);
  if (freedom == Freedom::none && star_.distance_from_chord(divide) > 0) return irremovable;
  if (divide == 1) {
    // The last face of an area of one material stays.
    const uint32_t beyond = twins_[next_edge(spokes_[0])];
    if (beyond == no_index || look_of(mesh_.faces[beyond / 4]) != material(0)) return irremovable;
  }
  return star_.fill_closed(divide, limit);
}

float VertexRemover::plan_open(float limit) {
  std::array<int, 2> spokes{};
  if (find_material_spokes(spokes) != 0 || star_.distance_from_chord(star_.size) > 0)
    return irremovable;
  return star_.fill_open(limit);
}

float VertexRemover::remove(uint32_t vertex, float limit, Freedom freedom) {
  if (locked_[vertex] != 0 || !gather(vertex)) return irremovable;
  const float reached = closed_ ? plan_closed(vertex, limit, freedom) : plan_open(limit);
  if (reached <= limit) apply(vertex);
  return reached;
}

bool VertexRemover::remove_from_grid_line(uint32_t vertex, int axis, int cell, float limit) {
  if (locked_[vertex] != 0 || !gather(vertex)) return false;
  int lower = -1;
  int upper = -1;
  for (int k = 0; k < star_.size + (closed_ ? 0 : 1); ++k) {
    const glm::ivec3& point = mesh_.vertices[ring_[k]];
    if (star_.ring[k][axis] == 0) {
      (star_.ring[k][1 - axis] < 0 ? lower : upper) = k;
    } else if (point.x % cell == 0 || point.y % cell == 0) {
      return false;
    }
  }
  if (lower < 0 || upper < 0) return false;

  std::array<int, 2> spokes{};
  const int count = find_material_spokes(spokes);
  const std::array ends{std::min(lower, upper), std::max(lower, upper)};
  float reached = irremovable;
  if (!closed_) {
    if (count == 0 && ends == std::array{0, star_.size}) reached = star_.fill_open(limit);
  } else if (count == 0 || (count == 2 && spokes == ends)) {
    const int divide = (upper - lower + star_.size) % star_.size;
    gather_from(vertex, spokes_[lower]);
    reached = star_.fill_closed(divide, limit);
  }
  if (reached <= limit) apply(vertex);
  return reached <= limit;
}

void VertexRemover::apply(uint32_t vertex) {
  // The edge beyond that from each place of the ring to the next one that is left.
  std::array<uint32_t, Star::most_faces + 1> beyond;
  std::array<uint32_t, Star::most_faces> materials;
  for (int k = 0; k < star_.size; ++k) {
    beyond[k] = twins_[next_edge(spokes_[k])];
    materials[k] = material(k);
    --face_counts_[ring_[k]];
    --face_counts_[ring_[k + 1]];
    mesh_.faces[spokes_[k] / 4].corners[0] = no_index;
  }
  const auto link = [&](uint32_t edge, uint32_t twin) {
    twins_[edge] = twin;
    if (twin != no_index) twins_[twin] = edge;
  };
  const std::span<const Star::Ear> ears = star_.ears();
  for (size_t i = 0; i < ears.size(); ++i) {
    const Star::Ear& ear = ears[i];
    const uint32_t face = spokes_[i] / 4;
    const std::array corners{ring_[ear.first], ring_[ear.tip], ring_[ear.last]};
    const uint32_t look = materials[ear.like];
    mesh_.faces[face] = {corners, static_cast<uint16_t>(look), static_cast<uint16_t>(look >> 16),
                         ear.deviation};
    for (uint32_t corner = 0; corner < 3; ++corner) {
      ++face_counts_[corners[corner]];
      edge_from_[corners[corner]] = 4 * face + corner;
    }
    link(4 * face, beyond[ear.first]);
    link(4 * face + 1, beyond[ear.tip]);
    link(4 * face + 2, closed_ && i + 1 == ears.size() ? beyond[ear.last] : no_index);
    beyond[ear.first] = 4 * face + 2;
  }
  edge_from_[vertex] = no_index;
}

}  // namespace talus
