#pragma once

#include <optional>
#include <span>

#include "formats/height_tile.h"
#include "sources/stack/source_stack.h"
#include "talus/bake/bake_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// The sources of a bake, opened, and the choices that all of its cells depend on.
struct BakePlan {
  SourceStack stack;
  HeightfieldLayout layout = {};
  /// Set when the samples are exactly the pixels of the only source. It gives the pixel at sample
  /// (0, 0).
  std::optional<glm::ivec2> first_pixel = std::nullopt;
  /// The lattice that the meshes are repaired on.
  double mesh_steps_per_metre = 1000;
};

/// Null if there is no raster.
[[nodiscard]] const Mosaic* finest_mosaic(const SourceStack& stack);

/// `run` must outlive the plan. Throws an Error for bad sources, and for options that give no grid
/// or too large a one.
[[nodiscard]] BakePlan plan_bake(std::span<const SourceFile> files, const BakeOptions& options,
                                 const RunOptions& run, Summary& summary);

}  // namespace talus
