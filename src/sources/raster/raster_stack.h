#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sources/raster/loaded_rasters.h"
#include "sources/raster/mosaic.h"

namespace talus {

/// What lies in and near an area.
struct Coverage {
  /// The shortest side of any pixel there, in the stack's units, or zero where there is none. In
  /// degrees, which are not square, it is the side of a square of the pixel's area.
  double finest_pixel = 0;
  /// Roughly how many pixels of files, valid or not, lie in the area itself.
  double pixels = 0;
};

/// Whether reading an area goes on to fill voids, from as far as the fill distance.
enum class Fill : bool { none, some };

/// All of a job's rasters as one ground, seen from one CRS. Safe to use from several threads.
class RasterStack {
 public:
  struct View {
    /// The CRS of all positions. Empty takes the rasters' coordinates as they are.
    std::string crs;
    /// Converts heights to the ellipsoid, by SourceOptions::geoid or the declared datum.
    bool ellipsoidal = false;
    /// What the ground eases to beyond the fill distance.
    double outside_height = 0;
  };

  /// `mosaics` are in order of priority, as open_mosaics gives them. Pixels outside the area that
  /// `options` asks for are voids. Throws an Error if none is left or a geoid grid is missing.
  RasterStack(std::vector<Mosaic> mosaics, const View& view, const SourceOptions& options,
              Summary& summary);

  /// The bounds of the pixel centres. In degrees, `high.x` may pass 180.
  [[nodiscard]] Box2 extent() const;
  /// What heights are measured from, in words, or empty if unknown.
  [[nodiscard]] std::string vertical_datum() const;

  /// Counts rasters within the fill distance too. Reads no pixel.
  [[nodiscard]] Coverage coverage(const Box2& box) const;
  /// Text that changes whenever anything that `load(box)` would read changes. With Fill::none, this
  /// is guaranteed only if the load fills no void.
  [[nodiscard]] std::string fingerprint(const Box2& box, Fill fill) const;

  /// Reads and fills what lies under `box`: about 12 bytes for each pixel there.
  [[nodiscard]] LoadedRasters load(const Box2& box) const;
  /// Adds what was found only while reading, such as an undeclared nodata value.
  void report(Summary& summary) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace talus
