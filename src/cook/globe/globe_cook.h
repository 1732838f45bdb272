#pragma once

#include <filesystem>
#include <span>

#include "archive/terrain_draft.h"
#include "sources/catalogue.h"
#include "talus/cook/cook_options.h"

namespace talus {

/// Cooks rasters and meshes into the globe frame, and publishes `output`: an archive or a folder.
void cook_globe(std::span<const SourceFile> files, const std::filesystem::path& output,
                const CookOptions& options, const RunOptions& run, Summary& summary);

/// Makes the levels above the draft's cells, from their summaries and the table alone.
void finish_globe(TerrainDraft& draft, const RunOptions& run, Summary& summary);

}  // namespace talus
