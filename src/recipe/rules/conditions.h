#pragma once

#include "recipe/rules/data_names.h"

namespace talus::recipes {

/// Whether the limits of height and slope fade unless the rule says otherwise.
enum class DefaultEdges : bool { sharp, soft };

/// Reads the keys that say where a paint or scatter rule applies. `seed` gives each rule a
/// different pattern of patches.
[[nodiscard]] painting::Conditions read_conditions(TableReader& reader, DataNames& data,
                                                   DefaultEdges edges, uint64_t seed);

}  // namespace talus::recipes
