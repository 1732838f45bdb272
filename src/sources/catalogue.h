#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "talus/core/summary.h"
#include "talus/formats/terrain_table.h"

namespace talus {

enum class SourceKind : uint8_t { raster, mesh };

/// One file of ground, not yet opened.
struct SourceFile {
  /// As GDAL takes it: a file in a zip starts with /vsizip/, and a URL with /vsicurl/. A folder of
  /// z/x/y images is one source.
  std::string path;
  SourceKind kind = SourceKind::raster;
  /// Changes when the file or one of its side files does.
  std::string fingerprint;
  /// Which of the user's arguments it came from.
  int argument = 0;
};

/// Expands folders and zip files, each in name order, and tells rasters from meshes. Other files in
/// a folder are skipped and counted. Throws an Error that names a missing or empty source.
[[nodiscard]] std::vector<SourceFile> list_sources(std::span<const std::string> arguments,
                                                   Summary& summary);

[[nodiscard]] std::vector<SourceFile> sources_of_kind(std::span<const SourceFile> files,
                                                      SourceKind kind);

/// For LayerInfo::sources.
[[nodiscard]] std::vector<SourceRecord> source_records(std::span<const SourceFile> files);

/// Text from the size and time of a file, which may be in a zip or at a URL, and of its side files.
[[nodiscard]] std::string file_fingerprint(const std::string& path);

}  // namespace talus
