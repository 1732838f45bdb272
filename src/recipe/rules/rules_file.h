#pragma once

#include "recipe/rules/data_names.h"

namespace talus::recipes {

/// The names of the built-in rule sets.
[[nodiscard]] const std::vector<std::string>& built_in_names();

/// Whether a file has any of the keys that make rules.
[[nodiscard]] bool has_rules(const Setting& file);

/// Reads the rules among a file's keys, with those of the sets and files that it includes, and adds
/// their [data] to `data`. Opens no data. Any other key must have been taken from `file` already.
///
/// A file with no `include` starts from a built-in set if it has no layers of its own: "osm" where
/// `data` has that name, else "shape". Throws an Error that gives file and line.
[[nodiscard]] painting::Rules read_rules(TableReader& file, DataNames& data);

}  // namespace talus::recipes
