#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "sources/raster/raster_stack.h"

namespace talus {

/// Rasters and meshes as one ground in longitude, latitude and ellipsoidal height.
struct GlobeSources {
  RasterStack stack;
  /// The bound asked for, or one that suits the finest source.
  double max_error = 0;
  /// The spacing in metres at which the meshes' top surface is taken, or zero for no meshes.
  double mesh_step = 0;
};

/// Meshes lie over all rasters. They are kept in `scratch`, or in a temporary folder of their own
/// if that is empty. Throws an Error if a source has no place on the globe.
[[nodiscard]] GlobeSources open_globe_sources(std::span<const SourceFile> files,
                                              const SourceOptions& options,
                                              std::optional<double> max_error,
                                              const std::filesystem::path& scratch,
                                              Summary& summary);

}  // namespace talus
