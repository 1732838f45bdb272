#pragma once

#include <string>

#include "inputs/crs/crs.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// The CRS of the positions that a terrain's queries take, or empty if it has none.
[[nodiscard]] std::string crs_of_queries(const TerrainTable& table);

/// Takes positions there from `crs`, which is empty if they are there already. Throws an Error that
/// gives the cause but no file name.
[[nodiscard]] Reprojection way_to_terrain(const std::string& crs, const TerrainTable& table);

}  // namespace talus
