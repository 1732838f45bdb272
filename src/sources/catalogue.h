#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "talus/core/summary.h"

namespace talus {

enum class SourceKind : uint8_t { raster, mesh, cloud };

/// One file of ground, not yet opened.
struct SourceFile {
  /// As GDAL takes it: a file in a zip starts with /vsizip/, and a URL with /vsicurl/. A folder of
  /// z/x/y images is one source.
  std::string path;
  SourceKind kind = SourceKind::raster;
  /// Which of the user's arguments it came from.
  int argument = 0;
  /// Its own settings, each as in "z-scale=2". They count over the run's options.
  std::vector<std::string> settings = {};
  /// Cleared if the CRS that it declares counts over the run's.
  bool takes_run_crs = true;
  /// Set by `talus info`, which also opens a heightmap that has no scale.
  bool is_only_described = false;
  /// Set for text that may be a table of points. It is listed as a raster, and `give_settings`
  /// makes it a mesh if the points lie on no grid.
  bool is_table = false;
};

/// Expands folders and zip files, each in name order, and tells rasters from meshes. Other files in
/// a folder are skipped and counted, and so are talus's own outputs. Throws an Error that names a
/// missing or empty source.
[[nodiscard]] std::vector<SourceFile> list_sources(std::span<const std::string> arguments,
                                                   Summary& summary);

[[nodiscard]] std::vector<SourceFile> sources_of_kind(std::span<const SourceFile> files,
                                                      SourceKind kind);

/// Whether the extension is that of a mesh format.
[[nodiscard]] bool has_mesh_name(const std::string& path);

[[nodiscard]] std::vector<std::string> paths_of(std::span<const SourceFile> files);

}  // namespace talus
