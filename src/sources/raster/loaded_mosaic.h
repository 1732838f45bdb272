#pragma once

#include <functional>
#include <optional>

#include "sources/raster/placed_mosaic.h"
#include "sources/raster/warp.h"

namespace talus {

/// One mosaic's pixels under a box, in memory and with voids filled. LoadedRasters holds one of
/// these for each mosaic. For one thread.
class LoadedMosaic {
 public:
  /// What the mosaic has at a point. Height and weight are as fill_part gives them.
  struct Sample {
    float weighted = 0;
    float weight = 0;
    bool measured = false;
  };

  /// `box` is in the mosaic's longitudes, which are the caller's plus `shift`. Positions given to
  /// and by the functions below are the caller's.
  LoadedMosaic(const PlacedMosaic& placed, const Box2& box, double shift, double pixel);

  /// The pixels that loading `box` always reads, even if there is no void to fill.
  [[nodiscard]] static Window always_read(const PlacedMosaic& placed, const Box2& box);

  [[nodiscard]] bool empty() const { return weighted_.empty(); }
  [[nodiscard]] const PlacedMosaic& placed() const { return *placed_; }
  [[nodiscard]] bool has_voids() const { return !weight_.empty(); }
  /// How far the position of a pixel centre in `box` may be from the true one.
  [[nodiscard]] double position_error(const Box2& box) const;

  /// Grid coordinates, or NaN out of reach.
  [[nodiscard]] glm::dvec2 to_grid(glm::dvec2 position) const;
  /// `to_grid` for the positions (first.x + i x step, first.y), whether in reach or not.
  void row_to_grid(glm::dvec2 first, double step, std::span<double> x, std::span<double> y) const;
  /// As `to_grid`, at any distance.
  [[nodiscard]] glm::dvec2 to_grid_anywhere(glm::dvec2 position) const;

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

  /// A point between pixels where a mesh bends.
  struct Crease {
    glm::dvec2 position{0};
    float height = 0;
    /// Whether one of the four pixels round it is a void.
    bool on_rim = false;
  };
  [[nodiscard]] std::vector<Crease> creases() const;

  /// The voids of files whose centres lie in `box`, but for its east and north sides.
  [[nodiscard]] int64_t voids_in(const Box2& box) const;

 private:
  /// The pixel south-west of a point, and the fractions past it.
  struct Spot {
    int x = 0;
    int y = 0;
    glm::vec2 past{0};
  };

  /// Nothing unless the mosaic holds `margin` more pixels round the four that surround the point.
  [[nodiscard]] std::optional<Spot> spot_of(glm::dvec2 grid, int margin) const;
  void row_positions(int x, int y, std::span<double> xs, std::span<double> ys) const;
  [[nodiscard]] Grid<float> read(const Window& window) const;
  void cut_to_area(const Window& window, Grid<float>& heights) const;
  void add_geoid(const Window& window, Grid<float>& heights) const;
  void fill();

  const PlacedMosaic* placed_;
  double shift_;
  double pixel_;
  glm::dmat2 per_step_;
  std::optional<Warp> to_view_;
  std::optional<Warp> from_view_;
  Window window_;
  /// The grid coordinates of the window's first pixel.
  glm::dvec2 first_{0};
  Grid<float> weighted_;
  /// These three are empty where every pixel is valid.
  Grid<float> weight_;
  Grid<uint8_t> valid_;
  Grid<float> opacity_;
  /// Made when first asked for. NaN for voids.
  mutable Grid<float> undulations_;
};

}  // namespace talus
