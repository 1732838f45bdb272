#pragma once

#include <filesystem>
#include <memory>

#include "store/tile_store.h"

/// Terrains for the commands that only read them, wherever they are.
namespace talus {

/// The terrain at an http(s) address or in a runtime export's folder. Null for any other path, and
/// for an address that holds no terrain and may be that of a raster or another source.
[[nodiscard]] std::shared_ptr<const TileStore> open_published_terrain(
    const std::filesystem::path& location);

/// An archive, a Cesium folder, a runtime export or an address. Throws an Error that names it.
[[nodiscard]] std::shared_ptr<const TileStore> open_terrain_at(
    const std::filesystem::path& location);

}  // namespace talus
