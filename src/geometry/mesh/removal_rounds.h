#pragma once

#include <vector>

#include "geometry/mesh/vertex_remover.h"

namespace talus {

/// Removes a mesh's vertices in rounds, never two neighbours in the same round. Deviations add up
/// along chains of removals, and this keeps the chains short. Trying to remove a vertex is slow, so
/// each has an estimated cost that decides whether it is tried. The error of an actual removal is
/// always measured.
class RemovalRounds {
 public:
  /// `may_tighten` keeps a copy of the faces, which `tighten` needs.
  RemovalRounds(EditableMesh& mesh, const LatticeRect& borders, Freedom freedom,
                bool may_tighten = true);

  /// Estimates the cost of each untried vertex from its height above its neighbours. A cost is zero
  /// until it is estimated, and returns to zero when a neighbour is removed.
  void guess_costs();
  /// Makes every `nth` guess zero.
  void forget_guesses(uint32_t nth);

  /// Calls tighten_deviations, and makes every cost zero.
  void tighten();

  /// Tries to remove the vertices that cost at most `limit`. Returns how many were removed.
  size_t run(float limit);

  /// How many vertices are left that are not known to be stuck.
  [[nodiscard]] size_t open_count() const;
  /// Roughly the cost below which the fraction `share` of the open vertices lies.
  [[nodiscard]] float cost_at(double share) const;

 private:
  struct Standing {
    float cost = 0;
    /// The last round in which a neighbour was removed.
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
