#pragma once

#include <gdal.h>
#include <ogr_api.h>

#include <memory>
#include <string>

namespace talus {

struct CloseOgrDataset {
  void operator()(GDALDatasetH dataset) const { GDALClose(dataset); }
};
struct DestroyOgrFeature {
  void operator()(OGRFeatureH feature) const { OGR_F_Destroy(feature); }
};
struct DestroyOgrGeometry {
  void operator()(OGRGeometryH geometry) const { OGR_G_DestroyGeometry(geometry); }
};
using OgrDataset = std::unique_ptr<void, CloseOgrDataset>;
using OgrFeature = std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, DestroyOgrFeature>;
using OgrGeometry = std::unique_ptr<std::remove_pointer_t<OGRGeometryH>, DestroyOgrGeometry>;

/// The layer's CRS as WKT, or empty if it declares none.
[[nodiscard]] std::string ogr_layer_crs(OGRLayerH layer);

}  // namespace talus
