#pragma once

#include <optional>
#include <string>
#include <vector>

class GDALDataset;

namespace talus {

/// What a raster's bands hold. The heights are in the first.
struct BandLayout {
  /// It has colour channels or a palette, or its format is one for pictures.
  bool is_picture = false;
  /// The value of white, after the palette.
  double white = 1;
  /// The grey of each stored value, with NaN for transparent ones. Empty if there is no palette.
  std::vector<float> palette;
  /// The number of the alpha band.
  std::optional<int> alpha;
  /// Some band is none of the heights, a copy of them, or alpha.
  bool has_other_bands = false;
};

/// Throws an Error that names the file if it is in colour, or holds no real numbers.
[[nodiscard]] BandLayout band_layout(GDALDataset& dataset, const std::string& path);

}  // namespace talus
