#pragma once

#include <memory>
#include <string>

#include "export/tile_files.h"
#include "store/tile_store.h"

/// Each gives tileset.json and "L/X/Y.glb". Choices and warnings go to `summary`.
namespace talus {

/// As in TileExportOptions.
struct TilesetOptions {
  std::string geoid;
  bool uncompressed = false;
};

[[nodiscard]] std::unique_ptr<const TileFiles> mesh_tileset(std::shared_ptr<const TileStore> store,
                                                            const TilesetOptions& options,
                                                            Summary& summary);

/// The heightfield's own levels, with its paint as textures. Holes and invented ground are open.
[[nodiscard]] std::unique_ptr<const TileFiles> heightfield_tileset(
    std::shared_ptr<const TileStore> store, const TilesetOptions& options, Summary& summary);

/// A world's roads and water, and its buildings unless the archive has a layer of those. It stands
/// where the page draws the terrain. Null if there is nothing to draw.
[[nodiscard]] std::unique_ptr<const TileFiles> world_tileset(
    const std::shared_ptr<const TileStore>& store, const TilesetOptions& options, Summary& summary);

}  // namespace talus
