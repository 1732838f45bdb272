#pragma once

#include <filesystem>
#include <memory>

#include "store/tile_store.h"
#include "talus/core/summary.h"
#include "talus/export/tile_options.h"

namespace talus {

/// LandXML 1.2, with one TIN surface.
void write_landxml(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                   const TileExportOptions& options, const RunOptions& run, Summary& summary);

/// DXF 2007, with a 3DFACE for each triangle, and a .prj if there is a CRS.
void write_dxf(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
               const TileExportOptions& options, const RunOptions& run, Summary& summary);

}  // namespace talus
