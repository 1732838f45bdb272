#pragma once

#include <string>

#include "talus/core/summary.h"

class OGRSpatialReference;

namespace talus {

/// Reads a CRS from a file's text, which must not make GDAL open another file or a URL.
[[nodiscard]] bool read_declared_crs(const std::string& text, OGRSpatialReference& crs);

[[nodiscard]] bool is_earth_centred(const std::string& declared_crs);

/// The CRS that the file at `path` names, as WKT. Empty, with a warning, if it is no map CRS.
[[nodiscard]] std::string declared_wkt(const std::string& path, const std::string& text,
                                       Summary& summary);

/// `crs` with the vertical datum that a file names, unless it has one.
[[nodiscard]] std::string with_declared_datum(const std::string& path, const std::string& crs,
                                              const std::string& datum, Summary& summary);

}  // namespace talus
