#pragma once

#include <string_view>

#include "core/option_table.h"
#include "recipe/rules/data_names.h"
#include "talus/export/export_options.h"
#include "talus/sources/source_options.h"

namespace talus::recipes {

/// Sets those of `options` that belong in the recipe's table `table_name` from the keys of
/// `reader`.
void read_options(TableReader& reader, std::string_view table_name, const OptionTable& options,
                  const DataNames& data);

/// Reads the rest of [ground] from `ground`, and then [area] and [repair] from `recipe`.
void read_source_options(TableReader& ground, const Setting& recipe, const DataNames& data,
                         SourceOptions& options);

/// Gives the path of one of the ground's sources. If that is a table, its settings go to `options`.
[[nodiscard]] std::string read_ground_source(const Setting& source, const DataNames& data,
                                             SourceOptions& options);

[[nodiscard]] ExportTarget read_export_target(const Setting& table);
/// Takes only the keys that suit the target, which is the key `to`.
[[nodiscard]] ExportOptions read_export_options(TableReader& reader, const DataNames& data);

}  // namespace talus::recipes
