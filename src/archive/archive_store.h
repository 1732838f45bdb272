#pragma once

#include <filesystem>
#include <memory>

#include "store/tile_store.h"
#include "talus/runtime/tile_source.h"

namespace talus {

/// These also open a shard.
[[nodiscard]] std::shared_ptr<const TileStore> open_archive_store(
    const std::filesystem::path& path);
[[nodiscard]] std::shared_ptr<const TileStore> open_archive_store(const FileBytes& bytes);

[[noreturn]] void fail_unfinished(const std::string& name);
/// Throws an Error if the store is a shard.
void require_whole(const TileStore& store);

}  // namespace talus
