#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "sources/mesh/mesh_survey.h"

namespace talus {

/// The edges of a mesh that have one face, in metres.
struct MeshRim {
  std::vector<std::array<glm::dvec3, 2>> edges;
  Box2 box;
};

[[nodiscard]] std::vector<MeshRim> find_rims(std::span<const SurveyedMesh> meshes,
                                             const MeshView& view);

/// How badly neighbouring meshes fit together. For one pair, the mismatch is the median distance
/// from the facing rim of one mesh to the rim of the other. `before` and `after` are its mean over
/// all pairs.
struct Mismatch {
  size_t pairs = 0;
  double before = 0;
  double after = 0;
  /// The pair whose mismatch grows most.
  std::pair<size_t, size_t> most_harmed;

  [[nodiscard]] bool is_worse() const { return after > before + 0.001; }
};

/// Compares two ways of moving the meshes, over the pairs that are neighbours in either.
[[nodiscard]] Mismatch measure_mismatch(std::span<const MeshRim> rims,
                                        std::span<const glm::dvec3> before,
                                        std::span<const glm::dvec3> after);

}  // namespace talus
