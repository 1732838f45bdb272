#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace talus {

using DirectedEdge = std::pair<uint32_t, uint32_t>;

/// Sets `edges` to those of the triangles that no other triangle runs back along, sorted.
void find_boundary(std::span<const uint32_t> indices, std::vector<DirectedEdge>& edges);

/// Finds the one ring whose walls close a prism over some triangles. Reuse one object to save
/// allocations.
class KeyholeRing {
 public:
  /// A closed walk along each boundary edge once, with the inside on its left. It reaches holes,
  /// and any vertex inside, along edges of the triangles and comes back the same way, so that those
  /// walls cancel. Only there, and where outlines touch, does it meet a vertex twice.
  /// Vertices must be numbered from 0 to `vertex_count` - 1, and all be used.
  [[nodiscard]] std::span<const uint32_t> walk(std::span<const uint32_t> indices,
                                               uint32_t vertex_count);

 private:
  [[nodiscard]] bool join(uint32_t a, uint32_t b);
  void add_bridges(std::span<const uint32_t> indices, uint32_t vertex_count);

  std::vector<DirectedEdge> edges_;
  std::vector<uint32_t> group_;
  std::vector<uint32_t> next_edge_;
  std::vector<uint32_t> path_;
  std::vector<uint32_t> ring_;
};

/// Numbers the vertices of some of a mesh's triangles from zero, in order of first use.
class VertexRenumbering {
 public:
  explicit VertexRenumbering(size_t mesh_vertices) : own_of_(mesh_vertices, unused) {}

  void clear() {
    for (const uint32_t vertex : vertices_) own_of_[vertex] = unused;
    vertices_.clear();
    indices_.clear();
  }
  void add(std::span<const uint32_t> mesh_indices) {
    for (const uint32_t vertex : mesh_indices) {
      if (!has(vertex)) {
        own_of_[vertex] = static_cast<uint32_t>(vertices_.size());
        vertices_.push_back(vertex);
      }
      indices_.push_back(own_of_[vertex]);
    }
  }
  [[nodiscard]] bool has(uint32_t mesh_vertex) const { return own_of_[mesh_vertex] != unused; }
  /// The mesh's number for each new one.
  [[nodiscard]] std::span<const uint32_t> vertices() const { return vertices_; }
  [[nodiscard]] std::span<const uint32_t> indices() const { return indices_; }

 private:
  static constexpr uint32_t unused = UINT32_MAX;

  std::vector<uint32_t> own_of_;
  std::vector<uint32_t> vertices_;
  std::vector<uint32_t> indices_;
};

}  // namespace talus
