#pragma once

#include <map>
#include <string>
#include <string_view>

#include "talus/formats/terrain_table.h"

namespace talus {

/// Leaves out passwords and tokens.
[[nodiscard]] std::string encode_table(const TerrainTable& table);

/// Throws an Error that gives the cause but no file name.
[[nodiscard]] TerrainTable decode_table(std::string_view json);

/// A JSON object of whole numbers.
[[nodiscard]] std::string encode_counts(const std::map<std::string, int64_t>& counts);
[[nodiscard]] std::map<std::string, int64_t> decode_counts(std::string_view json);

}  // namespace talus
