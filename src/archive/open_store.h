#pragma once

#include <filesystem>
#include <memory>

#include "store/tile_store.h"

/// Terrains on disk: archives, and Cesium folders from any program.
namespace talus {

/// Whether `path` ends in ".talus".
[[nodiscard]] bool is_archive_path(const std::filesystem::path& path);

/// Throws an Error that names the path if it is no terrain, is unfinished or is a shard.
[[nodiscard]] std::shared_ptr<const TileStore> open_store(const std::filesystem::path& path);
/// Also opens a shard, whose layers have a `shard.count` above 1.
[[nodiscard]] std::shared_ptr<const TileStore> open_store_or_shard(
    const std::filesystem::path& path);

}  // namespace talus
