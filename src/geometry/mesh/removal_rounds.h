#pragma once

#include <vector>

#include "geometry/mesh/vertex_remover.h"

namespace talus {

/// Removes a mesh's vertices in rounds. No two of one round are neighbours: deviations add up
/// along chains of removals, and this keeps the chains short.
///
/// Trying a vertex is slow, so each has a cost that says whether to. Guesses only choose what is
/// tried; what is removed is always measured.
class RemovalRounds {
 public:
  RemovalRounds(EditableMesh& mesh, const LatticeRect& borders, Freedom freedom);

  /// Guesses the costs that no attempt has found, from each vertex's height over its neighbours.
  /// Without a guess a cost is zero, as it is again when a neighbour goes.
  void guess_costs();
  /// Makes every `nth` guess zero.
  void forget_guesses(uint32_t nth);

  /// Calls tighten_deviations, unless outlines may move, and makes every cost zero.
  void tighten();

  /// Tries the vertices that cost at most `limit`. Returns how many went.
  size_t run(float limit);

  /// How many vertices are left that are not known to be stuck.
  [[nodiscard]] size_t open_count() const;
  /// Roughly the cost that this share of them is below.
  [[nodiscard]] float cost_at(double share) const;

 private:
  struct Standing {
    float cost = 0;
    /// The last round in which a neighbour went.
    uint32_t changed_in = 0;
    bool tried = false;
  };

  EditableMesh& mesh_;
  VertexRemover remover_;
  Freedom freedom_;
  std::vector<EditableFace> first_faces_;
  std::vector<uint32_t> first_twins_;
  std::vector<uint32_t> left_;
  std::vector<uint32_t> live_faces_;
  std::vector<Standing> standings_;
  uint32_t round_ = 0;
};

}  // namespace talus
