#pragma once

namespace talus {

struct TileExportOptions {};

}  // namespace talus
