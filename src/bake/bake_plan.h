#pragma once

#include <optional>
#include <span>

#include "formats/height_tile.h"
#include "sources/mesh/mesh_source.h"
#include "sources/raster/raster_stack.h"
#include "talus/bake/bake_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// The sources of a bake, opened, and the choices that all of its cells depend on.
struct BakePlan {
  HeightfieldLayout layout;
  /// WKT, or empty for none.
  std::string crs;
  std::string vertical_datum;

  std::vector<Mosaic> mosaics;
  /// The mosaics, reprojected to `crs`, with an outside height of zero.
  std::optional<RasterStack> rasters;
  /// Set when the samples are exactly the pixels of a single mosaic. It gives the pixel at sample
  /// (0, 0).
  std::optional<glm::ivec2> first_pixel;
  std::optional<MeshSource> meshes;
  /// The lattice that the meshes are repaired on.
  double mesh_steps_per_metre = 1000;
  /// Whether rasters take priority over meshes where both have ground.
  bool rasters_first = false;
};

/// Throws an Error for bad sources, and for options that give no grid or too large a one.
[[nodiscard]] BakePlan plan_bake(std::span<const SourceFile> files, const BakeOptions& options,
                                 const RunOptions& run, Summary& summary);

}  // namespace talus
