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

/// Any stack, with its gaps filled. It sets the heights over the window that `cell` has.
void resample_stack(const BakePlan& plan, const GroundSamples& ground,
                    const RepairedSources& meshes, const Window& own, CellHeights& cell);

[[nodiscard]] SampledHeights rasterise_meshes(const FaceCells& meshes,
                                              const HeightfieldLayout& layout, const Window& window,
                                              const Window& own, CellHeights& tally);

}  // namespace talus
