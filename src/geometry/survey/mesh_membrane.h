#pragma once

#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "geometry/survey/survey_mesh.h"

namespace talus {

/// Solves Poisson's equation on a mesh, with linear elements, for two fields at once. The vertices
/// from `first_free` on are solved for, and the others hold their values.
class MeshMembrane {
 public:
  MeshMembrane(const SurveyMesh& mesh, uint32_t first_free);

  /// A patch is a set of free vertices that are joined by edges.
  [[nodiscard]] size_t patch_count() const { return patch_starts_.size() - 1; }
  [[nodiscard]] uint32_t patch_of(uint32_t vertex) const { return patches_[vertex - first_free_]; }

  /// Starts from `values`, which has an entry for each vertex, as has `ignored`: the held vertices
  /// that play no part. `loads` has one for each free vertex. Those two may be empty.
  void relax(const std::vector<bool>& ignored, std::span<const glm::dvec2> loads,
             std::span<glm::dvec2> values) const;

 private:
  /// Joins a free vertex, `high`, to one with a lower number.
  struct Spring {
    uint32_t low;
    uint32_t high;
    double weight;
  };

  uint32_t first_free_;
  std::vector<uint32_t> patches_;
  /// The springs of one patch after another.
  std::vector<Spring> springs_;
  std::vector<uint32_t> patch_starts_;
};

}  // namespace talus
