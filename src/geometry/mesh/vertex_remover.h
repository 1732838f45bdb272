#pragma once

#include <vector>

#include "geometry/mesh/editable_mesh.h"
#include "geometry/mesh/star.h"

namespace talus {

/// Which lines may move in plan when a vertex on them goes. Straight ones can always be thinned.
enum class Freedom : uint8_t { none, materials };

/// Takes vertices out of a mesh, one by one, and keeps every face's deviation a true bound.
///
/// Only a vertex inside one sheet of ground, or on one line across it, can go. Walls, and the
/// places where sheets or lines meet, stay. Call EditableMesh::compact when done.
class VertexRemover {
 public:
  VertexRemover(EditableMesh& mesh, std::vector<uint8_t> locked);

  /// Removes the vertex if no face would then deviate by more than `limit`. Returns the resulting
  /// deviation. If the vertex stays, returns a lower bound on that deviation, or infinity if it
  /// cannot be removed at all.
  float remove(uint32_t vertex, float limit, Freedom freedom);

  /// Removes a vertex between two neighbours that share its coordinate `axis`, a multiple of
  /// `cell`, if no other neighbour is on any such line. What it does then depends on nothing but
  /// the faces along that side of that cell.
  bool remove_from_grid_line(uint32_t vertex, int axis, int cell, float limit);

  /// Starts to fetch the memory that removing the vertex will need first.
  void prefetch(uint32_t vertex) const;
  [[nodiscard]] const std::vector<uint32_t>& twins() const { return twins_; }
  [[nodiscard]] bool is_locked(uint32_t vertex) const { return locked_[vertex] != 0; }
  /// The neighbours of the vertex that was removed last.
  [[nodiscard]] std::span<const uint32_t> neighbours() const {
    return {ring_.data(), static_cast<size_t>(star_.size) + 1};
  }

 private:
  void link_edges();
  [[nodiscard]] uint32_t start_of(uint32_t edge) const {
    return mesh_.faces[edge / 4].corners[edge % 4];
  }
  bool gather(uint32_t vertex);
  void gather_from(uint32_t vertex, uint32_t edge);
  /// An underside counts as another material.
  static uint32_t look_of(const EditableFace& face) {
    return uint32_t{face.wall_normal} << 16 | face.material;
  }
  [[nodiscard]] uint32_t material(int face) const {
    return look_of(mesh_.faces[spokes_[face] / 4]);
  }
  /// Counts the spokes between different materials, and gives the first two.
  [[nodiscard]] int find_material_spokes(std::array<int, 2>& found) const;
  float plan_closed(uint32_t vertex, float limit, Freedom freedom);
  float plan_open(float limit);
  void apply(uint32_t vertex);

  EditableMesh& mesh_;
  std::vector<uint8_t> locked_;
  /// Edge 4 f + i of face f starts at its corner i. It has a twin only where exactly two faces of
  /// ground share it.
  std::vector<uint32_t> twins_;
  std::vector<uint32_t> edge_from_;
  std::vector<uint32_t> face_counts_;

  Star star_;
  bool closed_ = false;
  bool one_material_ = true;
  std::array<uint32_t, Star::most_faces + 1> ring_{};
  std::array<uint32_t, Star::most_faces> spokes_{};
};

}  // namespace talus
