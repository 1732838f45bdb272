#include "sources/requested_area.h"

#include <cmath>

#include "core/fail.h"
#include "core/globe.h"
#include "inputs/crs/crs.h"

namespace talus {

std::optional<Box2> requested_area(const SourceOptions& options, const std::string& crs) {
  const CrsInfo info = describe_crs(crs);
  if (options.bounds && options.around) fail("give either --bounds or --around, not both.");
  if (options.around.has_value() != (options.size > 0)) {
    fail("--around LON,LAT and --size METRES go together, and the size must be above zero.");
  }
  if (options.bounds) {
    Box2 area = *options.bounds;
    if (info.geographic && area.high.x < area.low.x) area.high.x += 360;
    if (!(area.low.x < area.high.x && area.low.y < area.high.y)) {
      fail("--bounds is empty. Give west, south, east and north, in that order.");
    }
    return area;
  }
  if (!options.around) return std::nullopt;
  if (crs.empty()) fail("--around needs a CRS. Give one with --source-crs, or use --bounds.");
  const glm::dvec2 centre = Reprojection(wgs84_crs, crs).apply(*options.around);
  if (std::abs(options.around->y) > 90 || std::isnan(centre.x)) {
    fail("--around {},{} is not a place in {}. Give the longitude first.", options.around->x,
         options.around->y, info.name);
  }
  const glm::dvec2 unit =
      info.unit * (info.geographic ? globe::degree_size(centre.y) : glm::dvec2(1));
  const glm::dvec2 half = options.size / 2 / unit;
  return Box2{centre - half, centre + half};
}

}  // namespace talus
