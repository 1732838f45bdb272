#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sources/raster/raster_file.h"
#include "talus/core/box.h"

class GDALDataset;

namespace talus {

/// The pixels of a virtual raster that none of its parts covers. Where it declares no nodata value,
/// GDAL gives them as zero. Safe to use from several threads.
class VrtGaps {
 public:
  explicit VrtGaps(const std::string& path);

  /// Has GDAL give NaN, and not zero, for the voids that the parts themselves declare.
  static void keep_voids_of_parts(GDALDataset& dataset);

  /// Turns those zeros into NaN. `window` and `values` have their rows in the file's order.
  template <class T>
  void mark(const Window& window, Grid<T>& values) const {
    if (std::ranges::count(values.values(), T{0}) == 0) return;
    const Grid<uint8_t> covered = coverage(window);
    for (size_t i = 0; i < values.values().size(); ++i) {
      if (covered.values()[i] == 0 && values.values()[i] == 0) values.values()[i] = NAN;
    }
  }

 private:
  [[nodiscard]] Grid<uint8_t> coverage(const Window& window) const;

  /// In this raster's pixels, or in its source's if it is warped.
  std::vector<Box2> covered_;
  /// GDAL's, from this raster's pixels to its source's. Null unless it is warped.
  std::shared_ptr<void> transformer_;
  mutable std::mutex transformer_mutex_;
};

}  // namespace talus
