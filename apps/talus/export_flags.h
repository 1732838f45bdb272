#pragma once

#include "command.h"
#include "talus/export/export_options.h"

namespace talus::cli {

void add_tile_export_flags(Command& command, TileExportOptions& options);
void add_engine_export_flags(Command& command, EngineExportOptions& options);

}  // namespace talus::cli
