#pragma once

#include <functional>
#include <vector>

#include "export/meshes/mesh_pyramid.h"
#include "talus/core/run_options.h"

namespace talus {

/// A local terrain's tiles as a tree whose leaves are all at one level. The simulator knows no
/// other leaves: it goes on down to children that are absent, and draws nothing there.
class MaszynaTree {
 public:
  struct Tile {
    TileKey key;
    const TerrainMesh& mesh;
    /// The cook's entry, if finer tiles have more detail. Else null.
    const TileEntry* simplified = nullptr;
  };

  /// `pyramid` must outlive this object. Throws an Error if there would be too many tiles.
  MaszynaTree(const MeshPyramid& pyramid, const RunOptions& run);

  [[nodiscard]] const MeshPyramid& pyramid() const { return pyramid_; }
  [[nodiscard]] int deepest() const { return deepest_; }

  /// Metres between the positions that a tile of this level can hold.
  [[nodiscard]] double position_step(int level) const;
  /// The same for heights. All tiles of a level share it, so that they round a border alike.
  [[nodiscard]] double height_step(int level) const { return height_steps_[level]; }
  /// A tile's codes reach this far below its lowest ground, in metres, for its skirts.
  [[nodiscard]] double room_below() const { return room_below_; }

  /// Each tile belongs to one branch. Branches may be visited by several threads.
  [[nodiscard]] size_t branch_count() const { return branches_.size(); }
  void visit(size_t branch, const std::function<void(const Tile&)>& see) const;

 private:
  /// A tile of the cook with whatever is cut from it, or several deeper leaves joined.
  struct Branch {
    TileKey key;
    std::vector<const MeshPyramid::Node*> nodes;
    bool is_simplified = false;
  };

  void cut_down(TileKey key, const TerrainMesh& mesh,
                const std::function<void(const Tile&)>& see) const;
  void choose_height_steps(const RunOptions& run);

  const MeshPyramid& pyramid_;
  int deepest_ = 0;
  std::vector<Branch> branches_;
  std::vector<double> height_steps_;
  double room_below_ = 0;
};

}  // namespace talus
