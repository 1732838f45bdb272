#include "sources/mesh/readers/ground_layers.h"

#include <array>

#include "inputs/files/dataset_recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/text/decoder.h"

namespace talus {

GroundLayers::GroundLayers(const std::string& path, const SourceOptions& options,
                           const GdalSession& gdal)
    : encoding_(options.encoding) {
  // GDAL would otherwise leave a .gfs file beside a GML file, and fetch its schema.
  std::array<const char*, 4> choices{"@WRITE_GFS=NO", "@DOWNLOAD_SCHEMA=NO", nullptr, nullptr};
  if (const std::optional<AxisOrder> order = options.mesh.axis_order)
    choices[2] = order == AxisOrder::north_east ? "@SWAP_COORDINATES=YES" : "@SWAP_COORDINATES=NO";
  dataset_.reset(open_recorded(path, GDAL_OF_VECTOR, choices.data()));
  if (!dataset_) fail_unreadable_mesh(path, gdal.error());
}

std::string GroundLayers::format() const {
  return GDALGetDriverShortName(GDALGetDatasetDriver(dataset_.get()));
}

std::vector<OGRLayerH> GroundLayers::layers() const {
  std::vector<OGRLayerH> all;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset_.get()); ++i)
    all.push_back(GDALDatasetGetLayer(dataset_.get(), i));
  return all;
}

std::string GroundLayers::name_of(OGRLayerH layer) const {
  // GDAL decodes what it can, and a layer is often named after its file.
  const std::string own = OGR_L_GetName(layer);
  std::string storage;
  return is_text(own) ? own : std::string(decoded(own, encoding_, storage));
}

}  // namespace talus
