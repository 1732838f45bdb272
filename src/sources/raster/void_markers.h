#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "sources/raster/raster_file.h"

namespace talus {

/// A height in metres is a stored value x scale + offset.
struct HeightScale {
  double scale = 1;
  double offset = 0;
};

/// Finds the values that a raster uses for voids without declaring them, such as -999. Any of them
/// can also be a real height, so each pixel is judged by the ground around it, and in the same way
/// whatever window it is read in. Safe to use from several threads.
class VoidMarkers {
 public:
  enum class Values : uint8_t {
    measured,
    /// Their middle, 32767, is where a heightmap's flat ground lies.
    measured_unsigned,
    /// From black to white, all of which are heights.
    shades,
  };

  VoidMarkers(Values values, HeightScale scale, const PixelGrid& grid);

  /// The stored values in `window`, with NaN for markers. `read` gives those of any window, with
  /// NaN for declared voids.
  template <class T>
  [[nodiscard]] Grid<T> without_markers(const Window& window,
                                        const std::function<Grid<T>(const Window&)>& read) const;

  /// Warns of the markers that were found.
  void report(const std::string& path, Summary& summary) const;

 private:
  void remember(double marker) const;

  std::vector<float> markers_;
  HeightScale scale_;
  Window whole_;
  mutable std::atomic<double> lowest_found_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace talus
