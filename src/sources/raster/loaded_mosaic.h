#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <optional>

#include "geometry/interpolate.h"
#include "sources/raster/placed_mosaic.h"
#include "sources/raster/warp.h"

namespace talus {

/// The heights that the sources beneath a mosaic have measured at some positions, or NaN.
using HeightsBeneath = std::function<std::vector<float>(std::span<const glm::dvec2> positions)>;

/// Some of one mosaic's pixels, in memory. Voids are filled when a height first needs that. For one
/// thread.
class LoadedMosaic {
 public:
  /// What the mosaic has at a point. Height and weight are as fill_part gives them.
  struct Sample {
    float weighted = 0;
    float weight = 0;
  };

  struct Setup {
    /// The mosaic's longitudes are the caller's plus this. Positions given to and by the functions
    /// below are the caller's.
    double shift = 0;
    /// A pixel's size in the view.
    double pixel = 0;
    /// Whether heights between pixels lie on smooth curves, and not on straight lines.
    bool smooth = false;
    /// If it is set, a level sea at height zero is void wherever this finds a sea floor.
    HeightsBeneath beneath;
  };

  /// `window` must not be empty.
  LoadedMosaic(const PlacedMosaic& placed, const Window& window, Setup setup);

  /// The pixels that loading `window` always reads, even if there is no void to fill.
  [[nodiscard]] static Window always_read(const PlacedMosaic& placed, const Window& window);

  [[nodiscard]] const PlacedMosaic& placed() const { return *placed_; }
  [[nodiscard]] bool has_voids() const { return !valid_.empty(); }
  /// Whether any answer so far has needed voids to be filled.
  [[nodiscard]] bool has_filled() const { return !weight_.empty(); }
  /// What the answers so far have depended on.
  [[nodiscard]] Reach reach() const { return has_filled() ? Reach::near : reach_; }
  /// How far the position of a pixel centre in `box` may be from the true one.
  [[nodiscard]] double position_error(const Box2& box) const;

  /// For a pixel of the window, or one beside it: its height or NaN, and its centre.
  [[nodiscard]] float height_of(glm::ivec2 pixel) const {
    return known(pixel.x - window_.x, pixel.y - window_.y);
  }
  [[nodiscard]] glm::dvec2 position_of(glm::ivec2 pixel) const;

  /// Whether a position lies in the reach of some footprint.
  [[nodiscard]] bool is_within_reach(glm::dvec2 position) const;
  /// Grid coordinates, or NaN out of reach.
  [[nodiscard]] glm::dvec2 to_grid(glm::dvec2 position) const;
  /// `to_grid` for the positions (first.x + i x step, first.y), whether in reach or not.
  void row_to_grid(glm::dvec2 first, double step, std::span<double> x, std::span<double> y) const;
  /// As `to_grid`, at any distance.
  [[nodiscard]] glm::dvec2 to_grid_anywhere(glm::dvec2 position) const;

  /// Whether the point lies in a valid pixel.
  [[nodiscard]] bool is_measured(glm::dvec2 grid) const;
  /// Whether any of the four pixels round the point is valid.
  [[nodiscard]] bool is_beside_data(glm::dvec2 grid) const;
  /// Whether the point lies in a void that `small_voids` counts.
  [[nodiscard]] bool is_in_small_void(glm::dvec2 grid) const;
  /// The height of the sea's surface, if the point lies in sea that was made void, or else NaN.
  [[nodiscard]] float sea_over(glm::dvec2 grid) const;
  [[nodiscard]] Sample sample(glm::dvec2 grid) const;
  /// For each point, its height if it is measured, and otherwise NaN.
  void measured_heights(std::span<const double> x, std::span<const double> y,
                        std::span<float> heights) const;
  /// The gradients, in the view, of `weighted` (first column) and of `weight`.
  [[nodiscard]] glm::dmat2 gradients(glm::dvec2 position, glm::dvec2 grid) const;
  /// The weight of this mosaic's height at a measured point, when it is blended with another mosaic
  /// beneath.
  [[nodiscard]] float opacity(glm::dvec2 grid) const;
  /// What the geoid has added to the heights round a measured point.
  [[nodiscard]] float undulation(glm::dvec2 grid) const;
  [[nodiscard]] bool fades() const { return !opacity_.empty(); }

  /// Visits the pixels row by row: their positions, and heights that are NaN for voids. The visitor
  /// may overwrite the arrays.
  using RowVisitor = std::function<void(std::span<double>, std::span<double>, std::span<float>)>;
  void visit_rows(const RowVisitor& visit) const;

  /// A point of a mesh that its pixels miss.
  struct Crease {
    glm::dvec2 position{0};
    float height = 0;
    /// Whether one of the four pixels round it is a void.
    bool on_rim = false;
    /// Whether it is one of MissedPoints::narrows.
    bool is_narrow = false;
  };
  [[nodiscard]] std::vector<Crease> creases() const;

  /// The pixels that have the same height as one beside them, but not as all round them.
  [[nodiscard]] std::vector<glm::ivec2> edges_of_flats() const;

  /// The voids of files whose centres lie in `box`, but for its east and north sides.
  [[nodiscard]] int64_t voids_in(const Box2& box) const;

 private:
  /// The pixel south-west of a point, and the fractions past it.
  struct Spot {
    int x = 0;
    int y = 0;
    glm::vec2 past{0};

    [[nodiscard]] glm::ivec2 nearest() const { return glm::ivec2(x, y) + glm::ivec2(past + 0.5F); }
  };

  /// Nothing unless the mosaic holds `margin` more pixels round the four that surround the point.
  [[nodiscard]] std::optional<Spot> spot_of(glm::dvec2 grid, int margin) const;
  [[nodiscard]] float known(int x, int y) const {
    return has_voids() && valid_(x, y) == 0 ? NAN : weighted_(x, y);
  }
  [[nodiscard]] int valid_corners(const Spot& spot) const;
  /// All four pixels round the spot must be valid.
  [[nodiscard]] float height_between(const Spot& spot) const;
  void row_positions(int x, int y, std::span<double> xs, std::span<double> ys) const;
  /// `sea` gets what `sea_` holds, if it is not null.
  [[nodiscard]] Grid<float> read(const Window& window, Grid<float>* sea = nullptr) const;
  void cut_to_area(const Window& window, Grid<float>& heights) const;
  void uncover_sea_floor(const Window& window, std::span<const glm::ivec2> level_sea,
                         Grid<float>& heights, Grid<float>* sea) const;
  void fill() const;

  const PlacedMosaic* placed_;
  Setup setup_;
  glm::dmat2 per_step_;
  std::optional<Warp> to_view_;
  std::optional<Warp> from_view_;
  Window window_;
  /// Of the pixels that have been read.
  mutable Reach reach_ = Reach::own;
  /// The grid coordinates of the window's first pixel.
  glm::dvec2 first_{0};
  /// Empty where every pixel is valid.
  Grid<uint8_t> valid_;
  /// Empty, or the height of each pixel of sea that was made void, and NaN for the others.
  Grid<float> sea_;
  Grid<float> opacity_;
  /// Voids are NaN until `fill` has made the two grids after this one.
  mutable Grid<float> weighted_;
  mutable Grid<float> weight_;
  mutable Grid<uint8_t> small_voids_;
  /// Made when first asked for. NaN for voids.
  mutable Grid<float> undulations_;
  /// The rows round the square of pixels that was last smoothed, which the next point often shares.
  mutable glm::ivec2 curves_at_{-1};
  mutable std::array<MonotoneCubic, 4> curves_;
};

}  // namespace talus
