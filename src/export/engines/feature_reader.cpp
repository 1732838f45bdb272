#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <span>

#include "core/fail.h"
#include "export/engines/feature_files.h"
#include "inputs/crs/crs.h"
#include "inputs/gdal/gdal_session.h"
#include "vectors/ogr_input.h"

namespace talus {
namespace {

/// Owns one of OGR's handles.
template <class Handle, class Destroy>
auto owning(Handle handle, Destroy destroy) {
  return std::unique_ptr<std::remove_pointer_t<Handle>, Destroy>(handle, destroy);
}

std::vector<glm::dvec3> points_of(OGRGeometryH geometry) {
  std::vector<glm::dvec3> points(OGR_G_GetPointCount(geometry));
  if (points.empty()) return points;
  constexpr int stride = sizeof(glm::dvec3);
  OGR_G_GetPoints(geometry, &points[0].x, stride, &points[0].y, stride, &points[0].z, stride);
  return points;
}

class DrapedShapes {
 public:
  DrapedShapes(DrapedFeature& feature, const std::filesystem::path& file)
      : feature_(feature), file_(file) {}

  void add(OGRGeometryH geometry) {
    if (OGR_G_IsEmpty(geometry) != 0) return;
    if (OGR_G_Is3D(geometry) == 0) refuse("has no heights");
    switch (wkbFlatten(OGR_G_GetGeometryType(geometry))) {
      case wkbPoint:
        feature_.points.push_back(finite_points(geometry)[0]);
        break;
      case wkbLineString:
        feature_.lines.push_back(finite_points(geometry));
        break;
      case wkbPolygon:
      case wkbTriangle:
        add_triangle(finite_points(OGR_G_GetGeometryRef(geometry, 0)));
        break;
      default:
        for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
          add(OGR_G_GetGeometryRef(geometry, i));
        }
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    fail("{}: feature {} of layer {} {}. Lay the file on the ground with `talus drape` first.",
         file_.string(), feature_.id, feature_.layer, cause);
  }

  [[nodiscard]] std::vector<glm::dvec3> finite_points(OGRGeometryH geometry) const {
    std::vector<glm::dvec3> points = points_of(geometry);
    for (const glm::dvec3& point : points) {
      if (!std::isfinite(point.x + point.y + point.z)) refuse("has a position that is no number");
    }
    return points;
  }

  void add_triangle(std::vector<glm::dvec3> ring) {
    if (ring.size() != 4) refuse("is an area that is not made of triangles");
    // Shapefiles turn their rings clockwise.
    const glm::dvec3 u = ring[1] - ring[0];
    const glm::dvec3 v = ring[2] - ring[0];
    if (u.x * v.y < u.y * v.x) std::swap(ring[1], ring[2]);
    DrapedSurface& surface = feature_.surface;
    for (const glm::dvec3& corner : std::span(ring).first(3)) {
      const auto [known, is_new] =
          numbers_.emplace(std::array{corner.x, corner.y, corner.z},
                           static_cast<uint32_t>(surface.positions.size()));
      if (is_new) surface.positions.push_back(corner);
      surface.indices.push_back(known->second);
    }
  }

  DrapedFeature& feature_;
  const std::filesystem::path& file_;
  std::map<std::array<double, 3>, uint32_t> numbers_;
};

void read_attributes(OGRFeatureH source, LayerText& text, const std::string& file,
                     DrapedFeature& feature) {
  for (int i = 0; i < OGR_F_GetFieldCount(source); ++i) {
    if (OGR_F_IsFieldSetAndNotNull(source, i) == 0) continue;
    OGRFieldDefnH field = OGR_F_GetFieldDefnRef(source, i);
    const OGRFieldType type = OGR_Fld_GetType(field);
    Attribute& attribute = feature.attributes.emplace_back();
    attribute.name = checked_text(text.field_name(field), file);
    if (type == OFTInteger && OGR_Fld_GetSubType(field) == OFSTBoolean) {
      attribute.value = OGR_F_GetFieldAsInteger(source, i) != 0;
    } else if (type == OFTInteger || type == OFTInteger64) {
      attribute.value = int64_t{OGR_F_GetFieldAsInteger64(source, i)};
    } else if (type == OFTReal) {
      attribute.value = OGR_F_GetFieldAsDouble(source, i);
    } else {
      attribute.value = checked_text(text.value(OGR_F_GetFieldAsString(source, i), field), file);
    }
    if (attribute.name == "ribbon_m") feature.width = OGR_F_GetFieldAsDouble(source, i);
  }
}

std::string crs_of_layer(OGRLayerH layer) {
  char* text = nullptr;
  if (OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer)) OSRExportToWkt(crs, &text);
  const auto owner = owning(text, VSIFree);
  return text == nullptr ? "" : text;
}

/// Heights are the terrain's already, so only x and y may move.
void move_in_plan(const Reprojection& reprojection, DrapedFeature& feature,
                  const std::filesystem::path& file) {
  const auto move = [&](std::vector<glm::dvec3>& points) {
    for (glm::dvec3& point : points) {
      point = {reprojection.apply(glm::dvec2(point)), point.z};
      if (!std::isnan(point.x)) continue;
      fail("{}: feature {} has no place in the terrain's CRS. Check the file's own CRS.",
           file.string(), feature.id);
    }
  };
  move(feature.points);
  move(feature.surface.positions);
  std::ranges::for_each(feature.lines, move);
}

}  // namespace

void read_draped_features(const std::filesystem::path& file, const std::string& crs,
                          const std::string& encoding,
                          const std::function<void(const DrapedFeature&)>& visit) {
  const GdalSession gdal;
  const std::string name = file.string();
  const OgrInput input(TextFile(name, name, encoding), encoding);
  for (int i = 0; i < GDALDatasetGetLayerCount(input.dataset()); ++i) {
    OGRLayerH layer = GDALDatasetGetLayer(input.dataset(), i);
    const std::string layer_name = checked_text(input.name_of(layer), name);
    LayerText text = input.text_of(layer);
    const Reprojection reprojection(crs.empty() ? "" : crs_of_layer(layer), crs);
    while (const auto source = owning(OGR_L_GetNextFeature(layer), OGR_F_Destroy)) {
      OGRGeometryH geometry = OGR_F_GetGeometryRef(source.get());
      if (geometry == nullptr) continue;
      DrapedFeature feature{.layer = layer_name, .id = OGR_F_GetFID(source.get())};
      read_attributes(source.get(), text, name, feature);
      DrapedShapes(feature, file).add(geometry);
      if (!reprojection.is_identity()) move_in_plan(reprojection, feature, file);
      visit(feature);
    }
  }
  if (gdal.failed()) {
    fail("{}: cannot read it as vectors: {}.", file.string(), gdal.error());
  }
}

}  // namespace talus
