#pragma once

#include <filesystem>
#include <string>

#include "formats/height_tile.h"

namespace talus::testing {

struct HeightfieldPlace {
  glm::dvec2 south_west{0};
  glm::dvec2 spacing{1};
  double step = 0.01;
  /// WKT, or empty.
  std::string crs;
};

/// Writes an archive with height and normal layers, as `talus bake --keep-holes` would, without
/// GDAL. `heights` are metres, row 0 south; a NaN is a hole, at the lowest height.
HeightfieldLayout write_heightfield(const std::filesystem::path& archive,
                                    const Grid<float>& heights, const HeightfieldPlace& place = {});

}  // namespace talus::testing
