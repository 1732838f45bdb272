#include "sources/mesh/declared_crs.h"

#include <fmt/core.h>
#include <ogr_spatialref.h>

#include <array>

#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/proj_database.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"

namespace talus {

bool read_declared_crs(const std::string& text, OGRSpatialReference& crs) {
  return crs.SetFromUserInput(text.c_str(),
                              OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) ==
         OGRERR_NONE;
}

bool is_earth_centred(const std::string& declared_crs) {
  const GdalSession quiet;
  OGRSpatialReference crs;
  return read_declared_crs(declared_crs, crs) && crs.IsGeocentric() != 0;
}

std::string declared_wkt(const std::string& path, const std::string& text, Summary& summary) {
  const GdalSession quiet;
  OGRSpatialReference crs;
  char* wkt = nullptr;
  const std::array<const char*, 2> options{"FORMAT=WKT2", nullptr};
  if (read_declared_crs(checked_text(text, path), crs) &&
      (crs.IsProjected() || crs.IsGeographic())) {
    crs.exportToWkt(&wkt, options.data());
  }
  std::string result = wkt == nullptr ? "" : wkt;
  CPLFree(wkt);
  if (result.empty()) {
    summary.warn(
        fmt::format("{}: its CRS {} is not a known map CRS and was ignored. Name one with "
                    "--source-crs.",
                    path, quoted_excerpt(text)));
  }
  return result;
}

std::string with_declared_datum(const std::string& path, const std::string& crs,
                                const std::string& datum, Summary& summary) {
  if (crs.empty() || datum.empty() || !describe_crs(crs).vertical_name.empty()) return crs;
  if (const std::optional<std::string> both = with_datum_named(crs, checked_text(datum, path)))
    return *both;
  summary.warn(fmt::format(
      "{}: its vertical datum {} is not one that PROJ knows, so its heights were taken to be above "
      "sea level. --geoid gives a grid for them.",
      path, quoted_excerpt(datum)));
  return crs;
}

}  // namespace talus
