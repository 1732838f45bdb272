#pragma once

#include "geometry/mesh/lattice_mesh.h"
#include "talus/core/run_options.h"
#include "talus/runtime/terrain.h"

namespace talus {

/// A heightfield's painted layers, or another mesh's materials, as the materials of a mesh on the
/// same ground. Safe to use from several threads.
class PaintedMaterials {
 public:
  PaintedMaterials(const std::filesystem::path& painted, const RunOptions& run);

  /// In name order.
  [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }
  /// Changes when the paint in the box does.
  [[nodiscard]] std::string fingerprint(const Box2& box) const;
  /// Gives each face the layer that is strongest at its middle.
  void apply(LatticeMesh& mesh) const;

 private:
  Terrain terrain_;
  std::vector<Material> materials_;
  /// For each layer, its position in `materials_`.
  std::vector<uint16_t> numbers_;
};

}  // namespace talus
