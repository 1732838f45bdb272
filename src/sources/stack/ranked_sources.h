#pragma once

#include "sources/stack/source_stack.h"

namespace talus {

/// Files that make one source, opened but not yet placed.
struct OpenedSource {
  std::vector<SourceFile> files;
  SourceSettings settings;
  /// With its vertical part. Empty for none.
  std::string declared_crs;
  /// Only for rasters.
  std::optional<Mosaic> mosaic;
  /// Places in the files of RankedSources::meshes.
  std::vector<size_t> mesh_files;
  std::vector<CloudFile> clouds = {};
};

struct RankedSources {
  /// The first lies over the others.
  std::vector<OpenedSource> sources;
  std::optional<MeshSource> meshes;
  /// What they will be placed in: WGS 84, a CRS in metres, or empty for none.
  std::string crs;
};

/// Opens the files, joins those that make one source, and puts the sources in order. Those with
/// Priority::order come first, as they were named. Then come meshes, and then clouds and rasters
/// together, each with the finest first.
[[nodiscard]] RankedSources rank_sources(std::span<const SourceFile> files,
                                         const SourceSettings& run, const StackRequest& request,
                                         Summary& summary);

/// The area that `options` asks for, in the sources' CRS. Nobody can give bounds in a CRS that is
/// yet to be chosen, so for rasters in degrees they may be degrees too.
[[nodiscard]] std::optional<Box2> area_for(const SourceOptions& options,
                                           const RankedSources& ranked, Summary& summary);

}  // namespace talus
