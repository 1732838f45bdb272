#pragma once

#include <vector>

#include "bake/cell_sampler.h"

/// Each kind of source, sampled over a window. `own` is the part of it, perhaps empty, whose error
/// and repairs are added to `tally`.
namespace talus {

/// The area that is nearer to the window's samples than to any others. Adjacent windows give
/// adjacent boxes, with no gap or overlap.
[[nodiscard]] Box2 ground_under(const HeightfieldLayout& layout, const Window& window);

/// Up to four windows that together cover the part of `whole` outside `known`.
[[nodiscard]] std::vector<Window> windows_around(const Window& whole, const Window& known);

/// For a plan whose pixels are its samples.
[[nodiscard]] SampledHeights copy_pixels(const BakePlan& plan, const Window& window,
                                         const Window& own, CellHeights& tally);

/// Rasters resampled bilinearly over a window, with voids filled and eased to an outside height of
/// zero. `weights` holds each sample's HeightSample::weight, or `measured_weight` if it is
/// measured.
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
