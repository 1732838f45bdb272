#pragma once

#include <string>

#include "core/option_wording.h"

namespace talus::recipes {

/// Words flags as a recipe's keys. `step` is a Step's name, or empty outside any. Where several
/// tables have a flag, the step's own is meant.
[[nodiscard]] FlagWording as_recipe_keys(const std::string& step);

}  // namespace talus::recipes
