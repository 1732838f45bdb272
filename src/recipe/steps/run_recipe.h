#pragma once

#include <filesystem>
#include <functional>

#include "recipe/steps/step.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus::recipes {

using RunJob = std::function<Summary(const Step&, const RunOptions&)>;

struct RecipeRun {
  /// Checks the recipe and lists its steps, but runs none.
  bool only_check = false;
  /// As in Downloads.
  bool refresh = false;
  /// Does a step's work. The jobs lie above this module, and so hand it in.
  RunJob run_job;
};

/// Plans and checks the recipe, then runs each step whose output is out of date.
Summary run_recipe(const std::filesystem::path& recipe, const RecipeRun& how,
                   const RunOptions& run);

}  // namespace talus::recipes
