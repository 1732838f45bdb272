#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inputs/crs/crs.h"
#include "inputs/crs/geoid.h"
#include "sources/raster/fill_limit.h"
#include "sources/raster/mosaic.h"

namespace talus {

/// Where one file lies in the view.
struct Footprint {
  size_t member = 0;
  /// Its pixel centres, as far as they are wanted.
  Box2 centres;
  /// All that its pixels can affect, through filling.
  Box2 reach;
  /// As Coverage::finest_pixel.
  double pixel = 0;
};

struct MosaicView {
  /// Empty takes the mosaic's coordinates as they are.
  std::string crs;
  /// Pixels outside it are voids.
  std::optional<Box2> cut;
  /// No ground is asked for outside it.
  std::optional<Box2> wanted;
  /// Added to the heights, unless it is null.
  std::shared_ptr<const Geoid> geoid;
  /// As in SourceOptions.
  int fill_distance = default_fill_distance;
  double blend = 0;
  /// A footprint reaches at least this many pixels beyond its file.
  int least_reach = 0;
};

/// A mosaic as seen from a view's CRS. Safe to use from several threads.
///
/// "Grid coordinates" are the mosaic's pixel coordinates plus its anchor. Longitudes of the view
/// are not wrapped here: they run on past 180 where the mosaic does.
class PlacedMosaic {
 public:
  /// Throws an Error if the mosaic has no place in the view.
  PlacedMosaic(Mosaic mosaic, const MosaicView& view);

  [[nodiscard]] const Mosaic& mosaic() const { return mosaic_; }
  [[nodiscard]] const std::vector<Footprint>& footprints() const { return footprints_; }
  /// The bounds of all the footprints' reaches.
  [[nodiscard]] const Box2& reach() const { return reach_; }
  [[nodiscard]] bool wraps() const { return wraps_; }
  /// Whether the two directions below are affine, and so cheap.
  [[nodiscard]] bool is_affine() const { return to_view_.is_identity(); }
  [[nodiscard]] bool is_cropped() const { return cut_.has_value(); }
  /// Whether a pixel centre lies in the area that is cut out, if there is one.
  [[nodiscard]] bool keeps(glm::dvec2 position) const;
  /// A pixel's size in the view, roughly: a power of two, so that more files seldom change it.
  [[nodiscard]] double usual_pixel() const { return usual_pixel_; }
  [[nodiscard]] const Geoid* geoid() const { return geoid_.get(); }
  /// The pixels between the places where the geoid is looked up: a power of two.
  [[nodiscard]] int geoid_stride() const { return geoid_stride_; }

  void grid_to_view(std::span<glm::dvec2> points) const;
  void view_to_grid(std::span<glm::dvec2> points) const;
  void grid_to_degrees(std::span<glm::dvec2> points) const;
  /// The pixels whose centres lie in `box`, and a few more.
  [[nodiscard]] Window window_of(const Box2& box) const;
  /// The bounds of the window's pixel centres. Empty if they have no place in the view.
  [[nodiscard]] Box2 box_of(const Window& window) const;
  /// The part of each file that is wanted, with `margin` more of its pixels all round.
  [[nodiscard]] std::vector<Window> wanted_windows(int margin) const;

  /// The pixels over which it fades into what lies beneath, or zero.
  [[nodiscard]] int blend_pixels() const { return blend_pixels_; }
  [[nodiscard]] int fill_distance() const { return fill_distance_; }
  /// Text that changes when the placement does.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

 private:
  [[nodiscard]] double pixel_in_view(const Window& window) const;
  void add_footprint(size_t member);

  Mosaic mosaic_;
  Reprojection to_view_;
  Reprojection from_view_;
  glm::dmat2 per_step_;
  bool wraps_;
  bool source_in_degrees_;
  /// The longitudes about which results in degrees are unwrapped.
  double view_middle_ = 0;
  double source_middle_ = 0;
  std::optional<Box2> cut_;
  /// What is both kept and wanted.
  std::optional<Box2> area_;
  std::shared_ptr<const Geoid> geoid_;
  int geoid_stride_ = 1;
  int fill_distance_;
  int reach_pixels_;
  int blend_pixels_ = 0;
  double usual_pixel_ = 1;
  std::vector<Footprint> footprints_;
  Box2 reach_;
  std::string fingerprint_;
};

}  // namespace talus
