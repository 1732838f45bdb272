#include "geometry/mesh/collapse.h"

#include <cmath>
#include <glm/geometric.hpp>

#include "geometry/mesh/buckets.h"

namespace talus {
namespace {

bool has_corner(const EditableFace& face, uint32_t vertex) {
  return std::ranges::find(face.corners, vertex) != face.corners.end();
}

/// What moving a point from one position to another adds to its deviation.
Deviation deviation_of_move(const glm::ivec3& from, const glm::ivec3& to) {
  const glm::dvec3 move(from - to);
  return {static_cast<float>(std::min(move.z, 0.0)), static_cast<float>(std::max(move.z, 0.0)),
          static_cast<float>(glm::length(glm::dvec2(move)))};
}

class EdgeCollapser {
 public:
  EdgeCollapser(EditableMesh& mesh, const LatticeRect& borders, float limit)
      : mesh_(mesh),
        limit_(limit),
        locked_(vertices_on_sides(mesh, borders)),
        changed_(mesh.vertices.size()),
        fans_(
            3 * mesh.faces.size(), mesh.vertices.size(),
            [&](size_t i) { return mesh.faces[i / 3].corners[i % 3]; },
            [](size_t i) { return static_cast<uint32_t>(i / 3); }) {}

  void try_vertex(uint32_t vertex) {
    constexpr size_t most_faces = 64;
    if (locked_[vertex] != 0 || changed_[vertex] != 0 || fans_[vertex].size() > most_faces) return;
    std::vector<std::pair<float, uint32_t>> targets;
    for (const uint32_t face : fans_[vertex]) {
      for (const uint32_t other : mesh_.faces[face].corners) {
        const float cost = deviation_of_move(mesh_.vertices[vertex], mesh_.vertices[other]).size();
        if (other != vertex && changed_[other] == 0 && cost <= limit_)
          targets.emplace_back(cost, other);
      }
    }
    std::ranges::sort(targets);
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    for (const auto& [cost, target] : targets) {
      if (keeps_shape(vertex, target) && collapse(vertex, target)) return;
    }
  }

 private:
  /// A face of `vertex` that has `other` too, and not `without`.
  [[nodiscard]] uint32_t face_with(uint32_t vertex, uint32_t other, uint32_t without) const {
    for (const uint32_t face : fans_[vertex]) {
      if (has_corner(mesh_.faces[face], other) && !has_corner(mesh_.faces[face], without))
        return face;
    }
    return no_index;
  }

  /// No ground may turn over, and no new edge may run along a border.
  [[nodiscard]] bool keeps_shape(uint32_t vertex, uint32_t target) const {
    const glm::ivec3& to = mesh_.vertices[target];
    for (const uint32_t index : fans_[vertex]) {
      const EditableFace& face = mesh_.faces[index];
      if (has_corner(face, target)) continue;
      std::array<glm::ivec3, 3> at{};
      for (size_t i = 0; i < 3; ++i) {
        const uint32_t corner = face.corners[i];
        at[i] = corner == vertex ? to : mesh_.vertices[corner];
        if (locked_[target] != 0 && locked_[corner] != 0 && (at[i].x == to.x || at[i].y == to.y) &&
            face_with(target, corner, no_index) == no_index) {
          return false;
        }
      }
      if (face.wall_normal == 0 && plan_area(at[0], at[1], at[2]) <= 0) return false;
    }
    return true;
  }

  bool collapse(uint32_t vertex, uint32_t target) {
    Deviation before = mesh_.faces[fans_[vertex][0]].deviation;
    Deviation move = deviation_of_move(mesh_.vertices[vertex], mesh_.vertices[target]);
    // The faces that take over the ground of those that move or vanish.
    std::vector<uint32_t> heirs;
    for (const uint32_t index : fans_[vertex]) {
      const EditableFace& face = mesh_.faces[index];
      before.add(face.deviation);
      uint32_t heir = index;
      if (has_corner(face, target)) {
        const uint32_t wing = face.corners[0] ^ face.corners[1] ^ face.corners[2] ^ vertex ^ target;
        heir = std::min(face_with(vertex, wing, target), face_with(target, wing, vertex));
        if (heir == no_index) {
          // No edge is left of this face, so all of it counts as moved to the target.
          heir = std::min(face_with(vertex, vertex, target), face_with(target, target, vertex));
          if (heir == no_index || locked_[wing] != 0) return false;
          move.add(deviation_of_move(mesh_.vertices[wing], mesh_.vertices[target]));
        }
      }
      heirs.push_back(heir);
    }
    const Deviation after{before.low + move.low, before.high + move.high,
                          before.shift + move.shift};
    if (after.size() > limit_) return false;

    for (const uint32_t heir : heirs) mesh_.faces[heir].deviation.add(after);
    for (const uint32_t index : fans_[vertex]) {
      EditableFace& face = mesh_.faces[index];
      for (const uint32_t corner : face.corners) changed_[corner] = 1;
      const bool vanishes = has_corner(face, target);
      std::ranges::replace(face.corners, vertex, target);
      if (vanishes) {
        face.corners[0] = no_index;
      } else {
        merge_repeat(face, vertex, target);
      }
    }
    return true;
  }

  /// Drops `moved` if it has folded onto one of the target's own faces.
  void merge_repeat(EditableFace& moved, uint32_t vertex, uint32_t target) {
    for (const uint32_t index : fans_[target]) {
      EditableFace& face = mesh_.faces[index];
      if (has_corner(face, vertex) || !std::ranges::is_permutation(face.corners, moved.corners))
        continue;
      face.deviation.add(moved.deviation);
      moved.corners[0] = no_index;
      return;
    }
  }

  EditableMesh& mesh_;
  float limit_;
  std::vector<uint8_t> locked_;
  /// Set where `fans_` no longer holds.
  std::vector<uint8_t> changed_;
  Buckets<uint32_t> fans_;
};

}  // namespace

void collapse_short_edges(EditableMesh& mesh, const LatticeRect& borders, float limit) {
  EdgeCollapser collapser(mesh, borders, limit);
  for (uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) collapser.try_vertex(vertex);
  mesh.compact();
}

}  // namespace talus
