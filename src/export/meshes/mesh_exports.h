#pragma once

#include <filesystem>
#include <memory>

#include "export/tile_files.h"
#include "store/tile_store.h"
#include "talus/export/tile_options.h"

namespace talus {

void write_obj(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
               std::optional<int> level, const RunOptions& run, Summary& summary);

/// A binary file, unless `output` ends in ".gltf".
void write_gltf(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                std::optional<int> level, const RunOptions& run, Summary& summary);

}  // namespace talus
