#pragma once

#include <filesystem>
#include <memory>

#include "store/tile_store.h"

namespace talus {

/// Where a folder that talus cooked keeps its table, index, checksums and cells: an archive whose
/// bodies are the folder's files.
inline constexpr std::string_view folder_records_name = ".talus/terrain.db";

/// As in "7/41/18.terrain".
[[nodiscard]] std::string tile_file_name(TileKey key);

/// Removes local folder names from a table before it is stored in a Cesium folder, since such
/// folders are meant to be published.
[[nodiscard]] TerrainTable without_private_paths(TerrainTable table);
/// Saves the removed paths in the cache, so that this machine can still tell when the folder's
/// sources have changed.
void remember_private_paths(const std::filesystem::path& folder, const TerrainTable& table);
/// The store's table. For a folder, the private paths are restored if the cache still has them.
[[nodiscard]] TerrainTable with_private_paths(const TileStore& store);

[[nodiscard]] std::shared_ptr<const TileStore> open_cesium_folder(
    const std::filesystem::path& folder);

}  // namespace talus
