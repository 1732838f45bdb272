#pragma once

#include <filesystem>
#include <memory>

#include "store/tile_store.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/tile_options.h"

namespace talus {

/// Writes the terrain of the MaSzyna train simulator: its packed archive if `output` is named as
/// one, and else a folder of loose tiles.
void write_maszyna(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                   const TileExportOptions& options, const RunOptions& run, Summary& summary);

}  // namespace talus
