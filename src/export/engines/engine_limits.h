#pragma once

#include <string>

#include "talus/export/export_options.h"

namespace talus {

inline constexpr int smallest_landscape = 8;
inline constexpr int smallest_unity_tile = 33;
inline constexpr int smallest_hterrain_tile = 65;

/// Throws an Error that starts with `origin` if the engine cannot import tiles of the size asked
/// for.
void check_tile_size(ExportTarget engine, const EngineExportOptions& options,
                     const std::string& origin);

/// How many painted layers the engine's material can draw.
[[nodiscard]] int most_drawn_layers(ExportTarget engine, const EngineExportOptions& options);

}  // namespace talus
