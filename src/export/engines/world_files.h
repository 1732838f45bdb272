#pragma once

#include <filesystem>
#include <glm/vec2.hpp>
#include <memory>

#include "export/engines/feature_files.h"
#include "formats/ordered_json.h"
#include "store/tile_store.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"

namespace talus {

/// Writes the terrain's roads, water and buildings under `folder`. Returns their items of
/// import.json's "features".
[[nodiscard]] OrderedJson write_world_files(const std::shared_ptr<const TileStore>& store,
                                            const EngineFrame& frame,
                                            const std::filesystem::path& folder,
                                            const RunOptions& run, Summary& summary);

}  // namespace talus
