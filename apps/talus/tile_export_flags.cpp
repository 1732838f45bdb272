#include "export_flags.h"

namespace talus::cli {

void add_tile_export_flags(Command& /*command*/, TileExportOptions& /*options*/) {}

}  // namespace talus::cli
