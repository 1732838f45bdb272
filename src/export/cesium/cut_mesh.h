#pragma once

#include <array>
#include <unordered_map>

#include "export/cesium/cut_borders.h"
#include "export/meshes/mesh_pyramid.h"

namespace talus {

/// Part of a surface, in a thin rim that leads to given borders. Moving the surface's own edge to
/// them instead would add the distance to the error of every triangle there.
class CutMesh {
 public:
  struct Rim {
    CutProfile border;
    /// Whether the border lies on another surface, so that the rim has a step to close.
    bool steps = false;

    [[nodiscard]] int width() const { return steps ? 2 : 1; }
  };

  /// `surface` is in the tile's u and v, and metres. `rims` are by Side.
  CutMesh(const TerrainMesh& surface, const std::array<Rim, 4>& rims);

  /// Its vertices and triangles.
  [[nodiscard]] MeshTile rounded(bool has_normals) const;

 private:
  using Corners = std::array<uint32_t, 3>;
  /// Vertices in a row beside a side, in order. `axis` is 0 if they share u, and 1 if v.
  using Row = std::vector<uint32_t>;

  /// Points that round to one place become one vertex.
  uint32_t vertex(const glm::dvec3& at, OctNormal normal);
  Row add_row(const CutProfile& profile, int axis, int at);
  [[nodiscard]] Row row_at(int axis, int at) const;
  [[nodiscard]] CutProfile profile_of(const Row& row, int axis) const;
  [[nodiscard]] int64_t twice_area(const Corners& corners) const;
  void add_facing_up(Corners corners);
  void join_rows(const Row& outer, const Row& inner, int axis);
  void add_rim(Side side, const Rim& rim, const Row& inner);
  void mend_slivers();
  void split_edge(uint32_t from, uint32_t to, uint32_t middle);

  std::vector<glm::i64vec2> places_;
  std::vector<double> heights_;
  std::vector<OctNormal> normals_;
  std::unordered_map<int64_t, uint32_t> numbers_;
  std::vector<Corners> triangles_;
};

}  // namespace talus
