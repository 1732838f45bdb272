#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "store/tile_store.h"
#include "verify/faults.h"

namespace talus::checks {

/// The tiles of one layer, as a tree.
class TileTree {
 public:
  explicit TileTree(std::vector<TileEntry> sorted) : entries_(std::move(sorted)) {}

  [[nodiscard]] const std::vector<TileEntry>& entries() const { return entries_; }
  /// Null when there is no such tile.
  [[nodiscard]] const TileEntry* find(TileKey key) const;
  [[nodiscard]] int child_count(TileKey key) const;

 private:
  std::vector<TileEntry> entries_;
};

/// What the checks of one terrain share.
struct Inspection {
  const TileStore& store;
  const RunOptions& run;
  Faults& faults;
  Summary& summary;

  /// Calls `check` for every tile, on several threads. An Error from it is a fault of that tile.
  void each_tile(Layer layer, const TileTree& tree,
                 const std::function<void(const TileEntry&)>& check) const;
  /// Throws Error if the tile is missing or fails its checksum.
  [[nodiscard]] Bytes bytes(Layer layer, TileKey key) const;
  /// Nothing for a tile that is damaged, which `each_tile` reports.
  [[nodiscard]] std::optional<MeshTile> mesh_if_sound(TileKey key) const;
  /// A number among the choices that the layer was made with.
  [[nodiscard]] std::optional<double> recorded(Layer layer, const char* name) const;
};

/// A place where leaves on both sides of a border have ground that does not meet. It is a crack,
/// unless the source has a step there too.
struct OpenSeam {
  TileKey key;
  /// The axis across the border.
  int axis = 0;
  glm::dvec2 position{0};
};

/// Structure and seams.
void check_globe_mesh(const Inspection& inspection, const TileTree& tree);
[[nodiscard]] std::vector<OpenSeam> check_local_mesh(const Inspection& inspection,
                                                     const TileTree& tree);
void check_heightfield(const Inspection& inspection, const TileTree& tree);
/// For the layers that are neither mesh nor height.
void check_other_layer(const Inspection& inspection, Layer layer, const TileTree& tree);

/// The checks that mesh tiles of both frames must pass. `positions` are in the header's space.
void check_mesh_tile(const Inspection& inspection, const TileEntry& entry, const MeshTile& tile,
                     std::span<const glm::dvec3> positions);

/// Neighbours' normals may differ by rounding, which is within a degree on either side.
inline constexpr double widest_normal_seam = 2;
[[nodiscard]] double degrees_between(OctNormal a, OctNormal b);

}  // namespace talus::checks
