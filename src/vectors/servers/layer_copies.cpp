#include "vectors/servers/layer_copies.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <ogr_srs_api.h>

#include <array>

#include "core/fail.h"
#include "vectors/servers/xml_answer.h"

namespace talus::servers {
namespace {

/// The joined pages, as GDAL reads them.
class OpenedPages {
 public:
  OpenedPages(const std::string& name, const LayerDescription& description, JoinedPages& pages) {
    const std::string path = pages.finish().string();
    const GdalSession session;
    const Envelope& envelope = pages.envelope();
    if (envelope.format != Envelope::Format::gml) {
      const char* driver = envelope.format == Envelope::Format::geojson ? "GeoJSON:" : "ESRIJSON:";
      open(driver + path, {}, name, pages.count());
    } else {
      CPLStringList options;
      options.SetNameValue("WRITE_GFS", "NO");
      options.SetNameValue("DOWNLOAD_SCHEMA", "NO");
      // MapServer's WFS 1.1 declares a URN and keeps to its axes, but then writes "EPSG:4326".
      if (description.is_north_first) options.SetNameValue("CONSIDER_EPSG_AS_URN", "YES");

      if (!description.schema.empty()) {
        const std::string schema = fmt::format("/vsimem/talus_{}.xsd", fmt::ptr(this));
        std::string bytes = description.schema;
        VSIFCloseL(VSIFileFromMemBuffer(schema.c_str(), reinterpret_cast<GByte*>(bytes.data()),
                                        bytes.size(), FALSE));
        open(path, CPLStringList(options).SetNameValue("XSD", schema.c_str()), name, pages.count());
        VSIUnlink(schema.c_str());
      }
      // A schema does not always fit the features.
      if (layer_ == nullptr) open(path, options, name, pages.count());
    }
    if (layer_ == nullptr) {
      throw ServerFault(
          fmt::format("the features of layer {} cannot be read: {}", name, session.error()));
    }
  }

  [[nodiscard]] OGRLayerH layer() const { return layer_; }

 private:
  /// Finds the layer that has all `count` features, by its name where there is a choice.
  void open(const std::string& path, const CPLStringList& options, const std::string& name,
            int64_t count) {
    const std::array<const char*, 4> drivers{"GML", "GeoJSON", "ESRIJSON", nullptr};
    dataset_.reset(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers.data(),
                              options.List(), nullptr));
    if (!dataset_) return;
    layer_ = GDALDatasetGetLayerByName(dataset_.get(), std::string(local_name(name)).c_str());
    if (layer_ == nullptr) layer_ = GDALDatasetGetLayer(dataset_.get(), 0);
    if (layer_ != nullptr && OGR_L_GetFeatureCount(layer_, TRUE) != count) layer_ = nullptr;
  }

  OgrDataset dataset_;
  OGRLayerH layer_ = nullptr;
};

/// The first of a feature's geometries that is there.
OGRGeometryH first_geometry(OGRFeatureH feature) {
  for (int i = 0; i < OGR_F_GetGeomFieldCount(feature); ++i) {
    if (OGRGeometryH geometry = OGR_F_GetGeomFieldRef(feature, i)) return geometry;
  }
  return nullptr;
}

/// For the caller to release. Null if there is none.
OGRSpatialReferenceH crs_of_pages(OGRLayerH layer, const std::string& otherwise) {
  OGRSpatialReferenceH found = layer != nullptr ? OGR_L_GetSpatialRef(layer) : nullptr;
  if (found != nullptr) return OSRClone(found);
  OGRSpatialReferenceH crs = OSRNewSpatialReference(nullptr);
  OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
  if (!otherwise.empty() && OSRSetFromUserInput(crs, otherwise.c_str()) == OGRERR_NONE) return crs;
  OSRRelease(crs);
  return nullptr;
}

OGRLayerH create_like(OGRLayerH layer, const std::string& name, const std::string& default_crs,
                      GDALDatasetH copy) {
  const std::array<const char*, 3> options{"FID=talus_row", "GEOMETRY_NAME=talus_geometry",
                                           nullptr};
  OGRSpatialReferenceH crs = crs_of_pages(layer, default_crs);
  OGRLayerH made = GDALDatasetCreateLayer(copy, name.c_str(), crs, wkbUnknown, options.data());
  if (crs != nullptr) OSRRelease(crs);
  if (made == nullptr || layer == nullptr) return made;
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
    OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
    OGRFieldDefnH plain = OGR_Fld_Create(OGR_Fld_GetNameRef(field), OGR_Fld_GetType(field));
    OGR_Fld_SetSubType(plain, OGR_Fld_GetSubType(field));
    // A GeoPackage's names must differ in more than their case.
    if (OGR_L_FindFieldIndex(made, OGR_Fld_GetNameRef(field), TRUE) < 0)
      OGR_L_CreateField(made, plain, TRUE);
    OGR_Fld_Destroy(plain);
  }
  return made;
}

}  // namespace

LayerCopies::LayerCopies(const std::filesystem::path& file)
    : shown_(file.string()), output_(file, shown_) {
  settings_.leave_out_dates();
  settings_.set_for_reading();
  copy_.reset(
      GDALCreate(GDALGetDriverByName("GPKG"), output_.name(), 0, 0, 0, GDT_Unknown, nullptr));
  check(copy_ != nullptr);
  GDALDatasetStartTransaction(copy_.get(), FALSE);
}

void LayerCopies::add(const std::string& name, const LayerDescription& description,
                      JoinedPages& pages, bool only_fields) {
  std::optional<OpenedPages> opened;
  if (pages.count() > 0) opened.emplace(name, description, pages);
  OGRLayerH layer = opened ? opened->layer() : nullptr;
  // Where there is nothing to place, any CRS will do.
  const bool needs_crs = !opened && description.crs.empty();
  OGRLayerH made = create_like(layer, name, needs_crs ? "EPSG:4326" : description.crs, copy_.get());
  check(made != nullptr);
  if (!opened || only_fields) return;
  // GDAL can put east first only where the features name their CRS.
  const bool swaps_axes = pages.envelope().format == Envelope::Format::gml &&
                          !pages.envelope().names_crs && description.is_north_first;
  const GdalSession reading;
  int64_t count = 0;
  OGR_L_ResetReading(layer);
  while (const OgrFeature feature{OGR_L_GetNextFeature(layer)}) {
    const OgrFeature row(OGR_F_Create(OGR_L_GetLayerDefn(made)));
    OGR_F_SetFrom(row.get(), feature.get(), TRUE);
    OGRGeometryH geometry = first_geometry(feature.get());
    if (geometry != nullptr && swaps_axes) OGR_G_SwapXY(geometry);
    OGR_F_SetGeometry(row.get(), geometry);
    if (OGR_L_CreateFeature(made, row.get()) != OGRERR_NONE) break;
    ++count;
  }
  output_.check();
  if (count != pages.count() || reading.failed()) {
    throw ServerFault(
        fmt::format("the features of layer {} cannot be read: {}", name, reading.error()));
  }
}

void LayerCopies::finish() {
  check(GDALDatasetCommitTransaction(copy_.get()) == OGRERR_NONE);
  copy_.reset();
  output_.check();
}

void LayerCopies::check(bool is_written) const {
  output_.check();
  if (!is_written) fail("{}: cannot be written: {}.", shown_, session_.error());
}

}  // namespace talus::servers
