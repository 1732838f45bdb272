#pragma once

#include <filesystem>
#include <memory>

#include "archive/tile_store.h"

namespace talus {

/// Where a folder that talus cooked keeps its table, index, checksums and cells: an archive whose
/// bodies are the folder's files.
inline constexpr std::string_view folder_records_name = ".talus/terrain.db";

/// As in "7/41/18.terrain".
[[nodiscard]] std::string tile_file_name(TileKey key);

/// The table that a folder stores. It is made for publishing, so it names no folder of its maker's.
[[nodiscard]] TerrainTable without_private_paths(TerrainTable table);
/// Keeps the rest in the cache, so that on this machine the folder can still be found to be stale.
void remember_private_paths(const std::filesystem::path& folder, const TerrainTable& table);
/// The store's table, with those paths if it is a folder and they are still in the cache.
[[nodiscard]] TerrainTable with_private_paths(const TileStore& store);

[[nodiscard]] std::shared_ptr<const TileStore> open_cesium_folder(
    const std::filesystem::path& folder);

}  // namespace talus
