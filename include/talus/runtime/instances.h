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

/// What `talus paint` scattered over a terrain. Safe to use from several threads.
class Instances {
 public:
  /// Nothing if the terrain is not painted. Throws an Error that names it if it cannot be read.
  [[nodiscard]] static std::optional<Instances> open(const std::filesystem::path& terrain);
  /// The same, for a store that is already open.
  [[nodiscard]] static std::optional<Instances> open(std::shared_ptr<const TileStore> store);
  /// Instances that follow `terrain`: they move with its placement, stand on its ground as edited,
  /// and are left out where it has a hole. Their own size and turn stay as they are.
  [[nodiscard]] static std::optional<Instances> open(const Terrain& terrain);

  [[nodiscard]] const std::vector<InstanceKind>& kinds() const { return kinds_; }
  /// The ground that tile 0/0/0 covers.
  [[nodiscard]] const Box2& root() const { return root_; }
  /// The tiles where anything stands, all of one level, each with its count and height range
  /// before any edit.
  [[nodiscard]] const std::vector<TileEntry>& tiles() const { return tiles_; }

  /// Reads a tile's instances, sorted by kind. Each instance is in exactly one tile.
  /// Throws an Error that names the terrain and the tile if it is damaged.
  [[nodiscard]] std::vector<Instance> read(TileKey key) const;
  /// Reads the instances whose feet are in `area`, borders included, sorted by kind.
  [[nodiscard]] std::vector<Instance> within(const Box2& area) const;

 private:
  Instances() = default;

  [[nodiscard]] std::vector<Instance> read_stored(TileKey key) const;

  std::shared_ptr<const TileStore> store_;
  std::optional<Terrain> terrain_;
  Box2 root_;
  std::vector<InstanceKind> kinds_;
  std::vector<TileEntry> tiles_;
};

}  // namespace talus
