#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

/// A bound on the distance between a face and the source surface that it replaces, in lattice
/// steps. Every point on either surface has a matching point on the other within `shift` in plan.
/// Between matching points, the source's height minus the face's lies from `low` to `high`.
struct Deviation {
  float low = 0;
  float high = 0;
  float shift = 0;

  void add(const Deviation& other) {
    low = least(low, other.low);
    high = greatest(high, other.high);
    shift = greatest(shift, other.shift);
  }
  [[nodiscard]] float size() const { return greatest(greatest(-low, high), shift); }
};

struct EditableFace {
  /// No wall has this packed normal, which points straight down.
  static constexpr uint16_t underside = 0xffff;

  /// In the order that a Face has them.
  std::array<uint32_t, 3> corners{};
  uint16_t material = 0;
  /// A wall's own packed normal, or zero for ground, or `underside`.
  uint16_t wall_normal = 0;
  Deviation deviation;

  [[nodiscard]] bool is_underside() const { return wall_normal == underside; }
  [[nodiscard]] bool is_wall() const { return wall_normal != 0 && !is_underside(); }
};

/// The ground of one tile while it is simplified. No two vertices have the same position.
struct EditableMesh {
  std::vector<glm::ivec3> vertices;
  /// Packed, one for each vertex.
  std::vector<uint16_t> normals;
  std::vector<EditableFace> faces;

  /// The largest deviation of any face.
  [[nodiscard]] float error() const;
  /// Drops the faces whose first corner is `no_index`, and the vertices that are left unused.
  void compact();
};

/// Joins several meshes into one. They must meet only on the vertical and horizontal lines through
/// `middle`.
[[nodiscard]] EditableMesh join_meshes(std::span<const EditableMesh> parts, glm::ivec2 middle);

/// Takes out each face whose corners are in one line, and splits the faces along its longest edge
/// at its middle corner, which changes no point of the surface. Edges on `borders` stay whole.
void dissolve_flat_faces(EditableMesh& mesh, const LatticeRect& borders);

/// For each vertex, a bit for each of the rectangle's sides whose line it lies on.
[[nodiscard]] std::vector<uint8_t> vertices_on_sides(const EditableMesh& mesh,
                                                     const LatticeRect& rect);

struct LatticePointHash {
  size_t operator()(const glm::ivec3& p) const {
    return static_cast<size_t>(p.x) * 73856093 + static_cast<size_t>(p.y) * 19349663 +
           static_cast<size_t>(p.z);
  }
};

}  // namespace talus
