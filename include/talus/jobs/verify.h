#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/sources/source_options.h"

namespace talus {

struct VerifyOptions {
  /// What the terrain was made from. With these, its true error is measured.
  std::vector<std::string> sources;
  /// How they were read when it was made.
  SourceOptions source;
  /// The bound, in metres, that the finest tiles must hold. By default the one it was cooked with.
  std::optional<double> max_error;
  /// Where to write a PNG of the error, if anywhere.
  std::filesystem::path error_map;
};

/// Checks an archive, or a Cesium folder from any program: checksums, structure and seams.
///
/// The summary's "passed" says whether all is well, and its table "faults" has a row for each kind
/// of fault. Throws Error if the terrain is unfinished or cannot be opened, or a source is bad.
Summary verify(const std::filesystem::path& terrain, const VerifyOptions& options = {},
               const RunOptions& run = {});

}  // namespace talus
