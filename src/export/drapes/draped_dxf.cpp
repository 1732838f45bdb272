#include <cmath>
#include <map>

#include "core/fail.h"
#include "core/item_progress.h"
#include "core/text.h"
#include "export/cad/cad_crs.h"
#include "export/cad/drawing_prj.h"
#include "export/cad/dxf_writer.h"
#include "export/drapes/drape_files.h"
#include "export/drapes/draped_layers.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/geoid.h"

namespace talus {
namespace {

/// The features' box in degrees, which passes 180 if that makes it narrower.
Box2 degrees_around(const DrapedLayers& features) {
  Box2 centred;
  Box2 eastward;
  const auto add = [&](std::span<const glm::dvec3> points) {
    for (const glm::dvec3& point : points) {
      const double longitude = std::remainder(point.x, 360.0);
      centred.add(glm::dvec2(longitude, point.y));
      eastward.add(glm::dvec2(longitude < 0 ? longitude + 360 : longitude, point.y));
    }
  };
  features.visit_features([&](const DrapedFeature& feature) {
    add(feature.points);
    for (const std::vector<glm::dvec3>& line : feature.lines) add(line);
    add(feature.surface.positions);
  });
  return centred.size().x > 180 && eastward.size().x < 180 ? eastward : centred;
}

/// From the terrain's coordinates to the drawing's, in metres. CAD has no degrees, so a globe is
/// projected, and its heights are taken to sea level, as they are for an export of its ground.
class DrawingMap {
 public:
  DrawingMap(const TerrainTable& table, const DrapedLayers& features, const std::string& name)
      : crs_(table.crs), datum_(table.vertical_datum) {
    if (table.frame != Frame::globe) return;
    const bool fits_one_zone =
        table.extent.size().x <= widest_in_one_zone && table.extent.size().y <= widest_on_one_map;
    const Box2 area =
        fits_one_zone || features.size() == 0 ? table.extent : degrees_around(features);
    if (features.size() > 0 && std::max(area.size().x, area.size().y) > widest_on_one_map) {
      fail(
          "{}: the features span more than {} degrees, which no map in metres holds. Take fewer "
          "with --where, or write a .gpkg.",
          name, widest_on_one_map);
    }
    crs_ = map_crs_for(area);
    to_map_.emplace(wgs84_crs, crs_);
    if (datum_ == ellipsoid_datum) geoid_ = Geoid::find("", {}, name);
    if (geoid_) datum_ = geoid_->name();
  }

  [[nodiscard]] const std::string& crs() const { return crs_; }
  [[nodiscard]] const std::string& datum() const { return datum_; }

  [[nodiscard]] std::vector<glm::dvec3> placed(std::vector<glm::dvec3> points) const {
    if (to_map_) project(points);
    for (glm::dvec3& point : points) point = to_millionths(point);
    return points;
  }

 private:
  void project(std::vector<glm::dvec3>& points) const {
    if (points.empty()) return;
    std::vector<glm::dvec2> plan;
    for (const glm::dvec3& point : points)
      plan.emplace_back(std::remainder(point.x, 360.0), point.y);
    const std::vector<double> sea =
        geoid_ ? geoid_->undulations(as_lon_lat(plan)) : std::vector<double>(plan.size());
    to_map_->apply(plan);
    for (size_t i = 0; i < points.size(); ++i) {
      if (!std::isfinite(plan[i].x + plan[i].y))
        fail("the features do not fit on one map. Take fewer with --where, or write a .gpkg.");
      points[i] = {plan[i], points[i].z - sea[i]};
    }
  }

  std::string crs_;
  std::string datum_;
  std::optional<Reprojection> to_map_;
  std::shared_ptr<const Geoid> geoid_;
};

/// A drawing's own layer is the attribute "Layer" to GDAL. OpenStreetMap's "layer" is a number that
/// says what passes over what.
std::string drawing_layer_of(const DrapedFeature& feature) {
  for (const Attribute& attribute : feature.attributes) {
    const bool is_storey = attribute.name == "layer" && attribute_number(attribute.value);
    if (lower_case(attribute.name) != "layer" || is_storey) continue;
    if (std::string name = attribute_text(attribute.value); !name.empty()) return name;
  }
  return feature.layer;
}

}  // namespace

void write_draped_dxf(const StagedFile& staged, const std::filesystem::path& output,
                      const DrapedLayers& features, const Terrain& terrain, const Draping& draping,
                      const RunOptions& run, Summary& summary) {
  const DrawingMap map(terrain.table(), features, output.string());
  DxfWriter writer(staged, output, draping.dxf_unit);
  std::map<std::string, std::string> layers;
  const auto layer_for = [&](const std::string& wanted) {
    const auto [entry, is_new] = layers.try_emplace(wanted);
    if (is_new) entry->second = writer.add_layer({.name = wanted});
    return entry->second;
  };
  const auto add_surface = [&](const DxfLabel& label, const DrapedSurface& surface) {
    const std::vector<glm::dvec3> at = map.placed(surface.positions);
    for (size_t i = 0; i < surface.indices.size(); i += 3) {
      const uint32_t* corners = &surface.indices[i];
      writer.add_face(label, {at[corners[0]], at[corners[1]], at[corners[2]]});
    }
  };

  ItemProgress progress(run, "writing", features.size());
  features.visit_features([&](const DrapedFeature& feature) {
    const DxfExtendedData data = dxf_extended_data(feature.attributes);
    summary.count("attributes_cut_short", data.cut);
    const std::string layer = drawing_layer_of(feature);
    const DxfLabel label{layer_for(layer), data.groups};
    for (const glm::dvec3& point : map.placed(feature.points)) writer.add_point(label, point);
    for (const std::vector<glm::dvec3>& line : feature.lines) {
      writer.add_line(label, map.placed(line));
      if (!draping.has_widths) continue;
      add_surface({layer_for(layer + "_ribbons"), data.groups},
                  ribbon_of(feature, line, terrain, draping.lift, summary));
    }
    add_surface(label, feature.surface);
    progress.advance();
  });
  writer.finish();

  summary.set("unit", cad_unit(draping.dxf_unit).name);
  summary.set("vertical_datum", map.datum().empty() ? "not declared" : map.datum());
  if (map.crs().empty()) return;
  summary.set("crs", drawing_crs_name(map.crs(), draping.dxf_unit));
  if (terrain.table().frame == Frame::globe)
    summary.note(
        "DXF has no degrees, so the features are projected as `talus export --to dxf` projects the "
        "ground");
  write_drawing_prj(staged, output, prj_text(map.crs(), map.datum(), draping.dxf_unit),
                    LonePrj::kept, summary);
}

}  // namespace talus
