#pragma once

#include <filesystem>

#include "talus/core/option_fields.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

struct BuildOptions {
  /// Only checks the recipe and the files that it names, and lists its steps.
  bool check = false;
  /// Fetches from servers and URLs afresh, and fails rather than use a cached copy.
  bool refresh = false;
};
void add_fields(OptionTable& table, BuildOptions& options);

/// Runs a TOML recipe: bake or cook, shape, paint, polygons, drapes and exports. A step whose
/// settings, inputs and output are as the last run left them is skipped.
///
/// Throws an Error that gives file and line for a wrong recipe, before any work starts. If a step
/// fails, its earlier output is whole and the next run goes on from there.
Summary build(const std::filesystem::path& recipe, const BuildOptions& options = {},
              const RunOptions& run = {});

}  // namespace talus
