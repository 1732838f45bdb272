#pragma once

#include <gdal.h>
#include <ogr_api.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/feature.h"
#include "inputs/gdal/ogr_handles.h"

/// What the readers that call GDAL's vector API share.
namespace talus {

/// Sets GDAL options for this thread while it lives.
class OgrSettings {
 public:
  OgrSettings() = default;
  OgrSettings(const OgrSettings&) = delete;
  OgrSettings& operator=(const OgrSettings&) = delete;
  ~OgrSettings();

  void set(const char* key, const std::string& value);
  /// Those with which talus opens and reads the user's files.
  void set_for_reading();
  /// Keeps today's date out of a GeoPackage, so that the same features give the same bytes.
  void leave_out_dates() { set("OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z"); }

 private:
  std::vector<std::pair<const char*, std::optional<std::string>>> earlier_;
};

/// Adds the geometry's parts to the feature, with curves as short straight pieces.
void add_ogr_geometry(OGRGeometryH geometry, Feature& feature);

/// Makes `feature` that of `source`, as yet without attributes, and keeps its memory.
void start_ogr_feature(OGRFeatureH source, const std::string& layer, Feature& feature);

/// Converts `area` from `target_crs` to a box in the layer's CRS that contains all of it, for use
/// as a spatial filter. Returns nothing if no single box will do.
[[nodiscard]] std::optional<Box2> area_in_source(const std::optional<Box2>& area,
                                                 const std::string& target_crs,
                                                 const std::string& source_crs);

}  // namespace talus
