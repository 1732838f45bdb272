#pragma once

#include <span>
#include <string>
#include <vector>

#include "sources/source_settings.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// Gives each file the settings that `options` has for it, and settles which files take the run's
/// CRS. Throws an Error for a setting that is wrong or matches no file.
void give_settings(std::span<SourceFile> files, const SourceOptions& options, Summary& summary);

struct RecalledGround {
  std::vector<SourceFile> files;
  SourceSettings settings;
};

/// `list_sources` for a job that reads a layer's sources again. They get the order and the settings
/// that the layer records, and over those the options in `given`.
[[nodiscard]] RecalledGround recall_ground(const LayerInfo& made,
                                           std::span<const std::string> arguments,
                                           const SourceOptions& given, Summary& summary);

/// `options` without the settings that are for none of these files.
[[nodiscard]] SourceOptions options_for_files(SourceOptions options,
                                              std::span<const SourceFile> files);

}  // namespace talus
