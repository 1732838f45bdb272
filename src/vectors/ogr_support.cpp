#include "vectors/ogr_support.h"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "core/text.h"
#include "inputs/crs/crs.h"

namespace talus {
namespace {

std::vector<glm::dvec2> ogr_points(OGRGeometryH geometry) {
  std::vector<glm::dvec2> points(OGR_G_GetPointCount(geometry));
  constexpr int stride = sizeof(glm::dvec2);
  if (!points.empty()) {
    OGR_G_GetPoints(geometry, &points[0].x, stride, &points[0].y, stride, nullptr, 0);
  }
  return points;
}

}  // namespace

OgrSettings::~OgrSettings() {
  for (const auto& [key, value] : std::views::reverse(earlier_)) {
    CPLSetThreadLocalConfigOption(key, value ? value->c_str() : nullptr);
  }
}

void OgrSettings::set(const char* key, const std::string& value) {
  const char* before = CPLGetThreadLocalConfigOption(key, nullptr);
  earlier_.emplace_back(key, before != nullptr ? std::optional<std::string>(before) : std::nullopt);
  CPLSetThreadLocalConfigOption(key, value.c_str());
}

void OgrSettings::set_for_reading() {
  std::error_code ignored;
  set("CPL_TMPDIR", std::filesystem::temp_directory_path(ignored).string());
  set("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  set("OGR_GEOJSON_MAX_OBJ_SIZE", "2000");
  set("OGR_GEOMETRY_ACCEPT_UNCLOSED_RING", "YES");
}

void add_ogr_geometry(OGRGeometryH geometry, Feature& feature) {
  if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) return;
  switch (wkbFlatten(OGR_G_GetGeometryType(geometry))) {
    case wkbPoint:
      feature.points.emplace_back(OGR_G_GetX(geometry, 0), OGR_G_GetY(geometry, 0));
      break;
    case wkbLineString:
      feature.lines.push_back(ogr_points(geometry));
      for (int i = 0; OGR_G_Is3D(geometry) != 0 && i < OGR_G_GetPointCount(geometry); ++i)
        feature.line_heights.emplace_back(feature.lines.back()[i], OGR_G_GetZ(geometry, i));
      break;
    case wkbPolygon:
    case wkbTriangle: {
      Polygon& polygon = feature.polygons.emplace_back();
      for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
        polygon.rings.push_back(ogr_points(OGR_G_GetGeometryRef(geometry, i)));
      }
      break;
    }
    case wkbCircularString:
    case wkbCompoundCurve:
    case wkbCurvePolygon:
      add_ogr_geometry(OgrGeometry(OGR_G_GetLinearGeometry(geometry, 0, nullptr)).get(), feature);
      break;
    default:
      for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
        add_ogr_geometry(OGR_G_GetGeometryRef(geometry, i), feature);
      }
  }
}

void start_ogr_feature(OGRFeatureH source, const std::string& layer, Feature& feature) {
  feature.id = OGR_F_GetFID(source);
  feature.layer = layer;
  feature.attributes.clear();
  feature.points.clear();
  feature.lines.clear();
  feature.line_heights.clear();
  feature.polygons.clear();
  add_ogr_geometry(OGR_F_GetGeometryRef(source), feature);
}

std::optional<Box2> area_in_source(const std::optional<Box2>& area, const std::string& target_crs,
                                   const std::string& source_crs) {
  if (!area) return std::nullopt;
  const Box2 box = Reprojection(target_crs, source_crs).apply(*area);
  if (box.empty()) return std::nullopt;
  const bool wraps = !source_crs.empty() && describe_crs(source_crs).geographic &&
                     (box.low.x < -180 || box.high.x > 180);
  if (wraps) return std::nullopt;
  // The image of a box bulges between the points that were sampled.
  return box.grown(std::max(box.size().x, box.size().y) / 1000);
}

}  // namespace talus
