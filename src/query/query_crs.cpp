#include "query/query_crs.h"

#include "core/fail.h"

namespace talus {

std::string crs_of_queries(const TerrainTable& table) {
  return table.frame == Frame::globe ? wgs84_crs : table.crs;
}

Reprojection way_to_terrain(const std::string& crs, const TerrainTable& table) {
  if (!crs.empty() && crs_of_queries(table).empty()) {
    fail(
        "has no CRS, so positions in {} cannot be converted to it. Give its own x and y, with no "
        "--crs, or make the terrain again with --source-crs.",
        describe_crs(crs).name);
  }
  return {crs, crs_of_queries(table)};
}

}  // namespace talus
