#pragma once

#include <vector>

#include "recipe/rules/data_names.h"
#include "recipe/steps/step.h"

namespace talus::recipes {

struct Recipe {
  /// A hidden folder beside the archive, for what one step hands to another.
  std::filesystem::path work;
  /// In the order to run them.
  std::vector<Step> steps;
};

/// `name` is the recipe's file name without its extension. Opens no data, and without `downloads`
/// fetches none. Throws an Error that gives file and line.
[[nodiscard]] Recipe plan_recipe(const Setting& file, const std::string& name,
                                 Downloads* downloads);

}  // namespace talus::recipes
