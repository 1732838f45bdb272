#pragma once

#include <filesystem>

#include "talus/core/option_fields.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

struct EditOptions {
  /// A new archive for the edited terrain. Without one, the archive itself is changed.
  std::filesystem::path output;
};
void add_fields(OptionTable& table, EditOptions& options);

/// Writes saved edits, from TerrainEditor::save or the viewer's brush, into an archive's tiles, so
/// that exports and `serve` show them. Paint stays, and instances, polygons and buildings follow
/// the ground. From then on, a job that would remake an edited part stops unless it is forced.
///
/// The archive stays whole until the new one is complete. Throws an Error if the edits were saved
/// from other ground. Those that it holds already are passed over.
Summary edit(const std::filesystem::path& archive, const std::filesystem::path& edits,
             const EditOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
