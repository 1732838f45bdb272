#include <cpl_conv.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include "core/fail.h"
#include "inputs/files/dataset_recording.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"
#include "sources/mesh/axis_order.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

void add_ogr_surfaces(OGRGeometryH geometry, MeshSink& sink) {
  const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
  if (OGR_G_GetDimension(geometry) < 2 || OGR_G_Is3D(geometry) == 0 || type == wkbCurvePolygon) {
    return sink.findings().summary.count("other_geometries_skipped");
  }
  const int parts = OGR_G_GetGeometryCount(geometry);
  if (type != wkbPolygon && type != wkbTriangle) {
    for (int i = 0; i < parts; ++i) add_ogr_surfaces(OGR_G_GetGeometryRef(geometry, i), sink);
    return;
  }
  std::vector<std::vector<glm::dvec3>> rings(parts);
  for (int i = 0; i < parts; ++i) {
    OGRGeometryH ring = OGR_G_GetGeometryRef(geometry, i);
    for (int k = 0; k < OGR_G_GetPointCount(ring); ++k) {
      rings[i].emplace_back(OGR_G_GetX(ring, k), OGR_G_GetY(ring, k), OGR_G_GetZ(ring, k));
    }
  }
  sink.polygon(rings);
}

std::string ogr_layer_crs(OGRLayerH layer) {
  OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer);
  const char* name = crs == nullptr ? nullptr : OSRGetName(crs);
  // A GeoPackage with no CRS names one that starts with "Undefined".
  if (name == nullptr || std::string_view(name).starts_with("Undefined ")) return "";
  char* wkt = nullptr;
  const std::array<const char*, 2> options{"FORMAT=WKT2", nullptr};
  OSRExportToWktEx(crs, &wkt, options.data());
  std::string text = wkt == nullptr ? "" : wkt;
  CPLFree(wkt);
  return text;
}

[[noreturn]] void fail_without_surfaces(const std::string& path, const std::string& format,
                                        bool has_shapes) {
  if (!has_shapes) {
    fail(
        "{}: is a table ({}), not ground. If its rows are a grid of x, y and height, save it as "
        "CSV.",
        path, format);
  }
  fail(
      "{}: holds points, lines or flat polygons ({}), not ground. If they have heights, make a "
      "raster or a TIN of them first, as with gdal_grid. `talus drape` lays them on other ground.",
      path, format);
}

}  // namespace

void read_ogr_surfaces(const std::string& path, MeshSink& sink) {
  const GdalSession gdal;
  // GDAL would otherwise leave a .gfs file beside a GML file, and fetch its schema.
  std::array<const char*, 4> options{"@WRITE_GFS=NO", "@DOWNLOAD_SCHEMA=NO", nullptr, nullptr};
  const std::optional<AxisOrder> order = sink.options().axis_order;
  if (order)
    options[2] = order == AxisOrder::north_east ? "@SWAP_COORDINATES=YES" : "@SWAP_COORDINATES=NO";
  const std::unique_ptr<void, void (*)(void*)> dataset(
      open_recorded(path, GDAL_OF_VECTOR, options.data()), [](void* handle) { GDALClose(handle); });
  if (!dataset) fail_unreadable_mesh(path, gdal.error());

  MeshDeclaration& declared = sink.findings().declared;
  declared = {.format = GDALGetDriverShortName(GDALGetDatasetDriver(dataset.get())),
              .up = UpAxis::z};
  // It never has heights, and may take an hour to read.
  if (declared.format == "OSM") fail_without_surfaces(path, declared.format, true);
  bool has_features = false;
  bool has_shapes = false;
  bool has_surfaces = false;
  bool has_crs = false;
  bool swaps = false;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset.get()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), i);
    // GDAL decodes what it can, and a layer is often named after its file.
    const std::string own = OGR_L_GetName(layer);
    std::string storage;
    const std::string name(is_text(own) ? std::string_view(own)
                                        : decoded(own, sink.source_options().encoding, storage));
    bool needs_crs = sink.select({.layer = name});
    while (OGRFeatureH next = OGR_L_GetNextFeature(layer)) {
      const std::unique_ptr<std::remove_pointer_t<OGRFeatureH>, void (*)(OGRFeatureH)> feature(
          next, OGR_F_Destroy);
      OGRGeometryH geometry = OGR_F_GetGeometryRef(next);
      has_features = true;
      if (geometry == nullptr) continue;
      has_shapes = true;
      const bool is_surface = OGR_G_GetDimension(geometry) == 2 && OGR_G_Is3D(geometry) != 0;
      has_surfaces = has_surfaces || is_surface;
      if (needs_crs && is_surface) {
        const std::string crs = ogr_layer_crs(layer);
        if (has_crs && crs != declared.crs) {
          fail("{}: layer \"{}\" has another CRS than those before. Choose layers with --include.",
               path, name);
        }
        declared.crs = crs;
        if (!has_crs && !order && declared.format == "GML") {
          OGREnvelope box;
          OGR_G_GetEnvelope(geometry, &box);
          swaps = is_other_way_round({box.MinX, box.MinY}, path, sink);
        }
        has_crs = true;
        needs_crs = false;
      }
      if (swaps) OGR_G_SwapXY(geometry);
      add_ogr_surfaces(geometry, sink);
    }
    if (gdal.failed()) fail("{}: layer \"{}\" cannot be read: {}", path, name, gdal.error());
  }
  // A city model comes as many files, of which some have no surfaces.
  if (has_features && !has_surfaces && declared.format != "GML")
    fail_without_surfaces(path, declared.format, has_shapes);
}

}  // namespace talus
