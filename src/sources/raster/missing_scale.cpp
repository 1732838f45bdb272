#include "sources/raster/missing_scale.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"

namespace talus {
namespace {

/// Whether there is relief, and all of it lies within `limit` of `middle`.
bool has_relief_within(const RasterFile& raster, double middle, double limit) {
  const PixelGrid& grid = raster.grid();
  const int rows = std::max(1, (1 << 20) / grid.width);
  float lowest = INFINITY;
  float highest = -INFINITY;
  // From the north, as most files are stored.
  for (int end = grid.height; end > 0; end -= rows) {
    const int first = std::max(0, end - rows);
    const Grid<float> heights = raster.read({0, first, grid.width, end - first});
    for (const float height : heights.values()) {
      if (std::abs(height - middle) > limit) return false;
      lowest = std::fmin(lowest, height);
      highest = std::fmax(highest, height);
    }
  }
  return lowest < highest;
}

bool passes_for_metres(const RasterFile& raster, const Shades& shades, double z_offset) {
  // Filters overshoot a little.
  if (shades.is_float) return !has_relief_within(raster, z_offset, 1.05);
  // Shades that were stretched to 16 bits pass the highest summit, and 8 bits are too few to tell.
  constexpr double highest_ground = 9000;
  return shades.is_placed && shades.white > highest_ground &&
         has_relief_within(raster, z_offset, highest_ground);
}

}  // namespace

void require_scale(const RasterFile& raster, const SourceFile& file, const SourceOptions& options,
                   Summary& summary) {
  const std::optional<Shades> shades = raster.shades();
  if (!shades || options.heightmap.black_white || options.z_scale != 1) return;
  if (passes_for_metres(raster, *shades, options.z_offset)) {
    summary.note("A heightmap's values were taken as metres (--black-white).");
    return;
  }
  const std::string question = fmt::format(
      "{0}: does not say what heights its values stand for. Give those of 0 and {1:.0f} in metres, "
      "as in --black-white 0,600. If the values are metres already, give --black-white 0,{1:.0f}.",
      file.path, shades->white);
  if (!file.is_only_described) fail("{}", question);
  summary.warn(question);
}

}  // namespace talus
