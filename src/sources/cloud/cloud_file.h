#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/input_log.h"
#include "sources/catalogue.h"
#include "sources/las/las_file.h"
#include "sources/mesh/mesh_source.h"

namespace talus {

/// One file of points, of which only the header has been read.
struct CloudFile {
  SourceFile source;
  SourceOptions options;
  LasFile las;
  /// What it is taken to be in, with the vertical part. Empty for none.
  std::string crs;
  /// In its own coordinates: the header's bounds, unless stray points have stretched those.
  Box2 bounds;
  /// What opening it read.
  Inputs opened;
};

/// Opens the clouds among `files`, in their order, and leaves out those with no points. Files that
/// declare no CRS are taken to share the first one that is declared.
[[nodiscard]] std::vector<CloudFile> open_clouds(std::span<const SourceFile> files,
                                                 const SourceOptions& options, Summary& summary);

/// A CRS in metres for the files, or empty if they have none.
[[nodiscard]] std::string metric_crs_of(std::span<const CloudFile> files);

}  // namespace talus
