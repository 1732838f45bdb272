#include "inputs/gdal/ogr_handles.h"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include "core/text.h"

namespace talus {

std::string ogr_layer_crs(OGRLayerH layer) {
  OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer);
  if (crs == nullptr || OSRIsLocal(crs) != 0) return {};
  // A GeoPackage says "none" with a CRS of this name.
  const char* name = OSRGetName(crs);
  if (name != nullptr && lower_case(name).starts_with("undefined")) return {};
  char* text = nullptr;
  const char* const options[] = {"FORMAT=WKT2_2019", nullptr};
  OSRExportToWktEx(crs, &text, options);
  std::string wkt = text != nullptr ? text : "";
  CPLFree(text);
  return wkt;
}

}  // namespace talus
