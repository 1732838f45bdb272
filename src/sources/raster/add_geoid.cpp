#include "sources/raster/add_geoid.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sources/raster/warp.h"

namespace talus {
namespace {

/// The nodes round each valid pixel. Node 0 lies `lead` pixels before the first.
Grid<uint8_t> nodes_in_use(const Grid<float>& heights, glm::ivec2 lead, int stride) {
  const int shift = std::countr_zero(static_cast<unsigned>(stride));
  Grid<uint8_t> used(((lead.x + heights.width()) >> shift) + 2,
                     ((lead.y + heights.height()) >> shift) + 2);
  const auto is_void = [](float height) { return std::isnan(height); };
  for (int y = 0; y < heights.height(); ++y) {
    const std::span<const float> row = heights.row(y);
    // Counting vectorises; searching does not.
    const bool is_whole = std::ranges::count_if(row, is_void) == 0;
    for (auto start = row.begin(); start != row.end();) {
      const auto end = is_whole ? row.end() : std::find_if(start, row.end(), is_void);
      const auto west = (lead.x + (start - row.begin())) >> shift;
      const auto east = (lead.x + (end - row.begin()) + stride - 2) >> shift;
      for (const int node_y : {(lead.y + y) >> shift, (lead.y + y + stride - 1) >> shift}) {
        if (end != start) std::fill_n(used.row(node_y).begin() + west, east - west + 1, 1);
      }
      start = std::find_if_not(end, row.end(), is_void);
    }
  }
  return used;
}

}  // namespace

void add_geoid(const PlacedMosaic& placed, const Window& window, Grid<float>& heights) {
  const int stride = placed.geoid_stride();
  const glm::dvec2 first = placed.mosaic().anchor() + glm::dvec2(window.x, window.y);
  const glm::ivec2 lead(glm::mod(first, double(stride)));
  const Grid<uint8_t> used = nodes_in_use(heights, lead, stride);

  constexpr double a_metre_in_degrees = 1e-5;
  const Warp to_degrees([&placed](std::span<glm::dvec2> points) { placed.grid_to_degrees(points); },
                        256, a_metre_in_degrees);
  Grid<float> nodes(used.width(), used.height());
  std::vector<double> longitudes(used.width());
  std::vector<double> latitudes(used.width());
  std::vector<LonLat> places;
  for (int y = 0; y < used.height(); ++y) {
    if (std::ranges::count(used.row(y), 1) == 0) continue;
    to_degrees.row(first + glm::dvec2(glm::ivec2(0, y * stride) - lead), stride, longitudes,
                   latitudes);
    places.clear();
    for (int x = 0; x < used.width(); ++x) {
      if (used(x, y) != 0) places.emplace_back(glm::dvec2(longitudes[x], latitudes[x]));
    }
    const std::vector<double> metres = placed.geoid()->undulations(places);
    auto next = metres.begin();
    for (int x = 0; x < used.width(); ++x) {
      if (used(x, y) != 0) nodes(x, y) = static_cast<float>(*next++);
    }
  }

  const float per_stride = 1 / static_cast<float>(stride);
  const auto spread_row = [&](int y, std::vector<float>& line) {
    line.resize(window.width);
    for (int x = 0, node = 0, past = lead.x; x < window.width; ++x) {
      const float share = static_cast<float>(past) * per_stride;
      line[x] = nodes(node, y) + share * (nodes(node + 1, y) - nodes(node, y));
      if (++past < stride) continue;
      past = 0;
      ++node;
    }
  };
  std::vector<float> south;
  std::vector<float> north;
  spread_row(0, north);
  for (int y = 0; y < window.height; ++y) {
    const int past = (lead.y + y) % stride;
    if (y == 0 || past == 0) {
      south.swap(north);
      spread_row((lead.y + y) / stride + 1, north);
    }
    const float share = static_cast<float>(past) * per_stride;
    float* row = heights.row(y).data();
    for (int x = 0; x < window.width; ++x) row[x] += south[x] + share * (north[x] - south[x]);
  }
}

}  // namespace talus
