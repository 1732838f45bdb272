#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "talus/formats/terrain_table.h"
#include "talus/formats/world_tile.h"
#include "talus/runtime/terrain.h"

namespace talus {

class TileStore;

/// The roads, water and buildings that a recipe built on a terrain, in the terrain's own
/// coordinates unless it is opened from a Terrain. Safe to use from several threads.
class World {
 public:
  /// Nothing if the terrain has none. Throws an Error that names it if it cannot be read.
  [[nodiscard]] static std::optional<World> open(const std::filesystem::path& terrain);
  /// The same, for a store that is already open.
  [[nodiscard]] static std::optional<World> open(std::shared_ptr<const TileStore> store);
  /// The same, with every position placed as `terrain` is. Edits move nothing that was built.
  [[nodiscard]] static std::optional<World> open(const Terrain& terrain);

  [[nodiscard]] const std::vector<WorldMaterial>& materials() const { return materials_; }
  /// Whether the recipe had that table. Roads that only shaped the ground have edges but no meshes,
  /// and do not count.
  [[nodiscard]] bool has(WorldPart part) const;
  /// The ground that tile 0/0/0 covers.
  [[nodiscard]] const Box2& root() const { return root_; }
  /// The tiles that hold anything, all of one level, each with its triangles and height range.
  [[nodiscard]] const std::vector<TileEntry>& tiles() const { return tiles_; }

  /// Throws an Error that names the terrain and the tile if it is missing or damaged.
  [[nodiscard]] WorldTile read(TileKey key) const;
  /// The whole road graph. It reads every tile.
  [[nodiscard]] std::vector<RoadEdge> edges() const;

 private:
  World() = default;

  std::shared_ptr<const TileStore> store_;
  Placement placement_;
  Box2 root_;
  std::vector<WorldMaterial> materials_;
  std::vector<TileEntry> tiles_;
};

}  // namespace talus
