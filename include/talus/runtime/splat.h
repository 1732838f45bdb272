#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "talus/formats/paint_tiles.h"
#include "talus/formats/terrain_table.h"
#include "talus/runtime/terrain.h"

namespace talus {

class TileStore;

/// The layers that `talus paint` left in an archive. Safe to use from several threads.
class Splatmaps {
 public:
  /// Nothing if the terrain is not painted. Throws an Error that names it if it cannot be read.
  [[nodiscard]] static std::optional<Splatmaps> open(const std::filesystem::path& terrain);
  /// The same, for a store that is already open.
  [[nodiscard]] static std::optional<Splatmaps> open(std::shared_ptr<const TileStore> store);
  /// Splatmaps that follow `terrain`: `root` has its placement, and tiles have its edits.
  [[nodiscard]] static std::optional<Splatmaps> open(const Terrain& terrain);

  /// In the order of a tile's weights.
  [[nodiscard]] const std::vector<Material>& layers() const { return layers_; }
  /// The ground that tile 0/0/0 covers.
  [[nodiscard]] const Box2& root() const { return root_; }
  [[nodiscard]] int finest_level() const { return finest_level_; }

  /// Reads a tile of any level. There is one wherever the heightfield has one, else nothing.
  /// Throws an Error that names the terrain and the tile if it is damaged.
  [[nodiscard]] std::optional<SplatTile> read(TileKey key) const;

  /// The same with at most `most` layers, as far as built-in ones can stand in for others: "field"
  /// for "track", and "road" for "rail".
  [[nodiscard]] Splatmaps with_fewer_layers(size_t most) const;

 private:
  Splatmaps() = default;

  [[nodiscard]] std::optional<SplatTile> read_unfolded(TileKey key) const;

  std::shared_ptr<const TileStore> store_;
  /// Set if tiles come from a heightfield, which has the edits, and not from the store.
  std::optional<Terrain> terrain_;
  Box2 root_;
  int finest_level_ = 0;
  std::vector<Material> layers_;
  /// In turn, each first layer is added to the second and taken out.
  std::vector<std::pair<size_t, size_t>> folds_;
};

}  // namespace talus
