#pragma once

#include <array>

#include "recipe/rules/data_names.h"
#include "world/world_rules.h"

namespace talus::recipes {

inline constexpr std::array world_tables{"shape", "roads", "water", "buildings"};

/// Reads those tables of a recipe.
[[nodiscard]] WorldRules read_world_rules(TableReader& recipe, DataNames& data);

}  // namespace talus::recipes
