#pragma once

#include "talus/export/export.h"

/// The two families of export_terrain's targets.
namespace talus {

Summary export_tiles(const std::filesystem::path& terrain, const std::filesystem::path& output,
                     const ExportOptions& options, const RunOptions& run);

Summary export_for_engine(const std::filesystem::path& terrain, const std::filesystem::path& output,
                          const ExportOptions& options, const RunOptions& run);

}  // namespace talus
