#pragma once

#include <vector>

#include "bake/cell_sampler.h"

/// Each kind of source, sampled over a window. `own` is the part of it, perhaps empty, whose error
/// and repairs are added to `tally`.
namespace talus {

/// The ground nearer to the window's samples than to any others. Those of windows that tile, tile.
[[nodiscard]] Box2 ground_under(const HeightfieldLayout& layout, const Window& window);

/// Up to four windows that cover `whole` but for `known`.
[[nodiscard]] std::vector<Window> windows_around(const Window& whole, const Window& known);

/// For a plan whose pixels are its samples.
[[nodiscard]] SampledHeights copy_pixels(const BakePlan& plan, const Window& window,
                                       const Window& own, CellHeights& tally);

/// Bilinear heights, filled and eased to an outside height of zero, and each one's HeightSample
/// weight. The weight of a measured sample is `measured_weight`.
struct ResampledWindow {
  static constexpr float measured_weight = 2;

  SampledHeights heights;
  SampledHeights weights;
};
[[nodiscard]] ResampledWindow resample_rasters(const BakePlan& plan, const Window& window,
                                               const Window& own, CellHeights& tally);

[[nodiscard]] SampledHeights rasterise_meshes(const MeshCells& meshes,
                                            const HeightfieldLayout& layout, const Window& window,
                                            const Window& own, CellHeights& tally);

/// The lowest valid pixel near the heightfield, or infinity if there is none.
[[nodiscard]] double lowest_pixel(const BakePlan& plan, const RunOptions& run);

/// Sources are loaded in pieces of at most this many pixels or triangles.
inline constexpr double piece_pixels = 2.5e6;
inline constexpr double piece_triangles = 3e5;

}  // namespace talus
