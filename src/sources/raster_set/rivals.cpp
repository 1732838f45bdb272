#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "inputs/text/word_lists.h"
#include "sources/raster_set/raster_set.h"

namespace talus {
namespace {

/// Patches spread evenly over the south-western `size` pixels.
std::vector<float> spread_samples(const RasterFile& file, glm::ivec2 size) {
  constexpr int across = 4;
  const glm::ivec2 side = glm::min(size, 64);
  std::vector<float> samples;
  // From the north, since most formats can only be read forwards from there.
  for (int y = across - 1; y >= 0; --y) {
    for (int x = 0; x < across; ++x) {
      const glm::ivec2 low = (size - side) / (across - 1) * glm::ivec2(x, y);
      const Grid<float> patch = file.read({low.x, low.y, side.x, side.y});
      samples.insert(samples.end(), patch.values().begin(), patch.values().end());
    }
  }
  return samples;
}

/// Copies in two formats are no rivals, and nor are two surveys that each have a part of one tile.
bool are_rivals(const OpenedRaster& one, const OpenedRaster& other) {
  constexpr float rounding = 0.02F;
  constexpr float beyond_any_survey_error = 5;
  const PixelGrid& a = one.file->grid();
  const PixelGrid& b = other.file->grid();
  if (!same_crs(a.crs, b.crs)) return false;
  const glm::ivec2 size(std::min(a.width, b.width), std::min(a.height, b.height));
  const std::vector<float> first = spread_samples(*one.file, size);
  const std::vector<float> second = spread_samples(*other.file, size);
  int either = 0;
  int both = 0;
  int different = 0;
  int far_apart = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    const float gap = std::abs(first[i] - second[i]);
    either += std::isnan(first[i]) && std::isnan(second[i]) ? 0 : 1;
    both += std::isnan(gap) ? 0 : 1;
    different += gap > rounding ? 1 : 0;
    far_apart += gap > beyond_any_survey_error ? 1 : 0;
  }
  return (different > 0 && both > 0.8 * either) || far_apart > both / 2;
}

/// Equal for rasters of one argument that lie on each other.
std::array<double, 6> place_key(const OpenedRaster& raster) {
  const PixelGrid& grid = raster.file->grid();
  const double argument = raster.source->argument;
  if (lies_at_origin(grid)) return {argument};
  const glm::dvec2 origin = glm::round(grid.to_pixel({0, 0}) * 8.0);
  return {argument,          origin.x,
          origin.y,          1.0 * grid.width,
          1.0 * grid.height, std::round(std::log(std::abs(glm::determinant(grid.steps))) * 1e3)};
}

}  // namespace

void require_no_rivals(std::span<const OpenedRaster> rasters) {
  std::map<std::array<double, 6>, std::vector<const OpenedRaster*>> by_place;
  for (const OpenedRaster& raster : rasters) {
    if (!raster.is_ranked) by_place[place_key(raster)].push_back(&raster);
  }
  for (const auto& [key, alike] : by_place) {
    const auto is_rival = [first = alike.front()](const OpenedRaster* other) {
      return are_rivals(*first, *other);
    };
    if (std::none_of(alike.begin() + 1, alike.end(), is_rival)) continue;
    std::vector<std::string> names;
    for (const OpenedRaster* raster : alike) names.push_back(raster->source->path);
    fail(
        "these files hold different values for the same place, and their names do not tell which "
        "is the ground: {}. Name the ones that you mean, or give --priority order to take the "
        "first that has a height.{}",
        first_few(names),
        lies_at_origin(alike.front()->file->grid())
            ? " If they are tiles of one heightmap, name them as in height_x0_y1."
            : "");
  }
}

}  // namespace talus
