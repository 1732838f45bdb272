#include "core/fail.h"
#include "sources/mesh/axis_order.h"
#include "sources/mesh/readers/ground_layers.h"
#include "sources/mesh/readers/readers.h"
#include "sources/survey/feature_roles.h"
#include "sources/survey/survey_names.h"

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

/// Whether the layer's polygons are a survey's outlines or contours, and no faces.
bool has_survey_rings(const std::string& layer, const std::string& path, const MeshSink& sink) {
  return sink.source_options().survey.lines || role_in_name(layer, true) ||
         role_in_name(bare_file_name(path), true);
}

}  // namespace

void read_ogr_surfaces(const std::string& path, MeshSink& sink) {
  const GdalSession gdal;
  const GroundLayers dataset(path, sink.source_options(), gdal);
  const std::optional<AxisOrder> order = sink.options().axis_order;
  MeshDeclaration& declared = sink.findings().declared;
  declared = {.format = dataset.format(), .up = UpAxis::z};
  // It never has heights, and may take an hour to read.
  if (declared.format == "OSM")
    fail("{}: is a map with no heights (OSM), not ground. `talus drape` lays it on ground.", path);
  bool has_features = false;
  bool has_shapes = false;
  bool has_crs = false;
  bool swaps = false;
  for (OGRLayerH layer : dataset.layers()) {
    const std::string name = dataset.name_of(layer);
    const bool has_rings = has_survey_rings(name, path, sink) || has_contour_rings(layer);
    const FeatureRoles roles(layer);
    bool needs_crs = sink.select({.layer = name});
    while (const OgrFeature feature{OGR_L_GetNextFeature(layer)}) {
      OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
      has_features = true;
      if (geometry == nullptr) continue;
      has_shapes = true;
      const bool is_surface = OGR_G_GetDimension(geometry) == 2 && OGR_G_Is3D(geometry) != 0;
      const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
      if ((type == wkbPolygon || type == wkbMultiPolygon) &&
          (has_rings || roles.of(feature.get()))) {
        sink.findings().summary.count("other_geometries_skipped");
        continue;
      }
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
  if (has_features && !has_shapes && declared.format != "GML") {
    fail("{}: is a table ({}), not ground. If its rows have x, y and a height, save it as CSV.",
         path, declared.format);
  }
}

}  // namespace talus
