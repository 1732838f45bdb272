#pragma once

#include <memory>
#include <string>
#include <vector>

#include "export/scene/placement.h"
#include "export/tile_files.h"
#include "store/tile_store.h"

/// Imagery for a page: tiles.json, and Web Mercator tiles as Z/X/Y.EXT. Every tile inside the
/// bounds can be read, and is transparent where there is no picture. `names` lists them all, unless
/// the pictures are specks in their bounds: then it leaves out empty tiles that are under empty
/// tiles.
namespace talus {

/// The terrain's imagery layer, or null if it has none that lies on it. `to_globe` is null for a
/// globe.
[[nodiscard]] std::unique_ptr<TileFiles> imagery_files(
    const std::shared_ptr<const TileStore>& store, const LocalToGlobe& to_globe);

/// Pictures as `talus imagery` would lay them on the terrain, or on the globe if `terrain` is null.
/// This tiles them first, into the cache, where the next call finds them. Throws an Error if they
/// cannot be read or miss the terrain.
[[nodiscard]] std::unique_ptr<TileFiles> picture_files(
    const std::vector<std::string>& pictures, const std::shared_ptr<const TileStore>& terrain,
    const LocalToGlobe& to_globe, Summary& summary, const RunOptions& run = {});

}  // namespace talus
