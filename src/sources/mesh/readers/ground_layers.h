#pragma once

#include <string>
#include <vector>

#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/ogr_handles.h"
#include "talus/sources/source_options.h"

namespace talus {

/// A vector file that is opened as ground, and recorded as an input.
class GroundLayers {
 public:
  /// Throws an Error that says why the file cannot be read.
  GroundLayers(const std::string& path, const SourceOptions& options, const GdalSession& gdal);

  [[nodiscard]] std::string format() const;
  [[nodiscard]] std::vector<OGRLayerH> layers() const;
  /// As a TextDecoder gives it.
  [[nodiscard]] std::string name_of(OGRLayerH layer) const;

 private:
  OgrDataset dataset_;
  std::string encoding_;
};

}  // namespace talus
