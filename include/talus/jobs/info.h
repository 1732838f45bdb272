#pragma once

#include <string>

#include "talus/core/option_fields.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/sources/source_options.h"

namespace talus {

struct InfoOptions {
  /// How sources are read.
  SourceOptions source;
};
void add_fields(OptionTable& table, InfoOptions& options);

/// Describes what is at `path`: an archive, a folder of tiles, a .terrain or .vctr tile, or sources
/// (a file, a folder or a URL). The fact "kind" says which it was.
///
/// Throws Error if it is none of those, or is damaged.
Summary info(const std::string& path, const InfoOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
