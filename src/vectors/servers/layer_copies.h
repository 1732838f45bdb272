#pragma once

#include <filesystem>
#include <string>

#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/watched_files.h"
#include "vectors/ogr_support.h"
#include "vectors/servers/service.h"

namespace talus::servers {

/// Writes a server's layers to a GeoPackage. The same features give the same bytes.
class LayerCopies {
 public:
  explicit LayerCopies(const std::filesystem::path& file);

  /// Throws a ServerFault unless GDAL can read every feature. With `only_fields`, the pages are a
  /// sample that shows the fields of a layer which stays empty.
  void add(const std::string& name, const LayerDescription& description, JoinedPages& pages,
           bool only_fields);
  void finish();

 private:
  void check(bool is_written) const;

  GdalSession session_;
  OgrSettings settings_;
  std::string shown_;
  GdalOutput output_;
  OgrDataset copy_;
};

}  // namespace talus::servers
