#include "cook/globe/least_bound.h"

#include <algorithm>
#include <limits>

#include "cook/globe/level_settings.h"
#include "formats/mesh_tile.h"
#include "sources/stack/relief.h"

namespace talus::globe {
namespace {

double least_for_floats(double farthest) {
  constexpr double highest_geoid = 110;
  return 6 * std::numeric_limits<float>::epsilon() * (farthest + highest_geoid);
}

double least_for_slopes(const Relief& relief) {
  // A tile's heights have only so many steps, so steep ground needs small tiles.
  const double pixels = std::min(relief.pixels, cell_pixels * cell_pixels);
  const double smallest_tile = std::sqrt(2 * pixels / most_tiles_in_cell);
  // A pixel's place is known to about this share of its side.
  constexpr double blur = 1e-4;
  return std::max(2 * relief.mean_step * smallest_tile / tile_span,
                  blur * std::max(relief.largest_step.x, relief.largest_step.y));
}

}  // namespace

void require_reachable_bounds(SourceStack& stack, Summary& summary) {
  constexpr const char* floats = "a tile's heights are 32-bit numbers";
  for (size_t rank = 0; rank < stack.sources().size(); ++rank) {
    const StackedSource& source = stack.sources()[rank];
    if (source.faces) {
      const Box3& box = source.faces->bounds;
      stack.require_bound(rank, least_for_floats(std::max(-box.low.z, box.high.z)), floats,
                          summary);
    } else if (source.raster && source.bound < std::max(source.detail() / 2000, 0.007)) {
      const Relief relief = survey_relief(stack, *source.raster);
      const double for_floats = least_for_floats(relief.farthest);
      const double for_slopes = least_for_slopes(relief);
      stack.require_bound(
          rank, std::max(for_floats, for_slopes),
          for_floats > for_slopes ? floats : "the ground is too steep for a tile's 15-bit numbers",
          summary);
    }
  }
}

}  // namespace talus::globe
