#include <gdal.h>
#include <ogr_api.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"
#include "sources/mesh/readers/ground_layers.h"
#include "sources/survey/feature_roles.h"
#include "sources/survey/height_fields.h"
#include "sources/survey/survey_names.h"
#include "sources/survey/survey_readers.h"

namespace talus {
namespace {

/// A line, or a point if it has one vertex.
struct FeaturePart {
  size_t feature = 0;
  DrawnLine line;
};

/// One layer, held until it is known where its heights are.
class OgrSurveyLayer {
 public:
  OgrSurveyLayer(OGRLayerH layer, const std::string& name, SurveySink& sink)
      : sink_(sink), name_(name + ' ' + bare_file_name(sink.path())) {
    list_fields(layer);
    const FeatureRoles roles(layer);
    while (const OgrFeature feature{OGR_L_GetNextFeature(layer)}) {
      OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
      if (geometry == nullptr) continue;
      add_geometry(geometry);
      for (HeightAttribute& field : fields_)
        field.values.push_back(number_in(feature.get(), field));
      roles_.push_back(roles.of(feature.get()));
      if (positions_ > most_survey_positions) sink.count_positions(positions_);
    }
  }

  [[nodiscard]] bool has_wanted_field() const { return has_wanted_field_; }
  [[nodiscard]] const std::vector<std::string>& number_fields() const { return number_fields_; }

  /// Returns whether it has heights.
  bool settle_heights(SurveyLayer& layer) {
    std::erase_if(fields_, [this](const HeightAttribute& field) {
      return !has_wanted_field_ && !may_hold_heights(field.name, name_, has_areas_);
    });
    if ((!has_z_ || has_wanted_field_) && layer.is_taken)
      field_ = field_of_heights(fields_, sink_.path() + ": layer " + json_quoted(layer.name));
    layer.zero_may_be_flat = !has_wanted_field_;
    if (field_ == nullptr) return has_z_;
    if (has_areas_ && !sink_.options().survey.lines && are_bands()) {
      sink_.file().why_no_heights = fmt::format(
          "the areas of layer {} share their borders, so their {} is no line's height. If they are "
          "filled contours, export those as lines.",
          json_quoted(layer.name), json_quoted(std::exchange(field_, nullptr)->name));
      return false;
    }
    layer.height_unit = field_->unit();
    for (FeaturePart& part : parts_) {
      for (glm::dvec3& point : part.line.points) point.z = field_->values[part.feature];
    }
    return true;
  }

  void hand_on(const Reprojection& to_file, SurveyLayer& layer) {
    for (FeaturePart& part : parts_) {
      std::vector<glm::dvec3>& points = part.line.points;
      if (!to_file.is_identity()) {
        for (glm::dvec3& point : points) point = {to_file.apply(glm::dvec2(point)), point.z};
      }
      part.line.role = roles_[part.feature];
      if (points.size() == 1) {
        sink_.point(points[0]);
      } else {
        sink_.line(std::move(part.line));
      }
    }
    if (field_ != nullptr && field_->is_depth()) turn_depths_over(layer, sink_);
  }

 private:
  /// Whether many vertices belong to features of different heights.
  [[nodiscard]] bool are_bands() const {
    std::vector<std::array<double, 3>> vertices;
    for (const FeaturePart& part : parts_) {
      const double height = field_->values[part.feature];
      for (const glm::dvec3& point : part.line.points) {
        if (std::isfinite(point.x + point.y + height))
          vertices.push_back({point.x, point.y, height});
      }
    }
    std::ranges::sort(vertices);
    size_t shared = 0;
    for (size_t i = 1; i < vertices.size(); ++i) {
      const auto& [x, y, height] = vertices[i - 1];
      shared += size_t{vertices[i][0] == x && vertices[i][1] == y && vertices[i][2] != height};
    }
    return 10 * shared > vertices.size();
  }

  void list_fields(OGRLayerH layer) {
    const std::string wanted = folded_name(sink_.options().survey.height_field);
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(definition, i);
      const std::string name = shown_text(OGR_Fld_GetNameRef(field));
      const OGRFieldType type = OGR_Fld_GetType(field);
      if (type == OFTReal || type == OFTInteger || type == OFTInteger64) {
        number_fields_.push_back(json_quoted(name));
      } else if (type != OFTString) {
        continue;
      }
      if (!wanted.empty() && folded_name(name) == wanted) {
        fields_ = {{name, i}};
        has_wanted_field_ = true;
      } else if (!has_wanted_field_ && may_hold_heights(name, name_, false)) {
        fields_.push_back({name, i});
      }
    }
  }

  static double number_in(OGRFeatureH feature, const HeightAttribute& field) {
    if (OGR_F_IsFieldSetAndNotNull(feature, field.index) == 0) return no_height;
    if (OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field.index)) != OFTString)
      return OGR_F_GetFieldAsDouble(feature, field.index);
    std::string_view text = without_outer_space(OGR_F_GetFieldAsString(feature, field.index));
    if (text.ends_with('m')) text.remove_suffix(1);
    return real_in(without_outer_space(text)).value_or(no_height);
  }

  void add_geometry(OGRGeometryH geometry) {
    if (OGR_G_HasCurveGeometry(geometry, FALSE) == 0) return add_parts(geometry, false);
    const OgrGeometry straight(OGR_G_GetLinearGeometry(geometry, 0, nullptr));
    if (straight) add_parts(straight.get(), false);
  }

  void add_parts(OGRGeometryH geometry, bool is_inner) {
    const OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type != wkbPoint && type != wkbLineString) {
      const bool is_area = type == wkbPolygon || type == wkbTriangle;
      has_areas_ = has_areas_ || is_area;
      for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i)
        add_parts(OGR_G_GetGeometryRef(geometry, i), is_area && i > 0);
      return;
    }
    if (OGR_G_IsEmpty(geometry) != 0) return;
    DrawnLine line{.is_inner = is_inner};
    const bool is_3d = OGR_G_Is3D(geometry) != 0;
    for (int i = 0; i < OGR_G_GetPointCount(geometry); ++i) {
      glm::dvec3& point = line.points.emplace_back();
      OGR_G_GetPoint(geometry, i, &point.x, &point.y, &point.z);
      has_z_ = has_z_ || std::abs(point.z) > 0;
      if (!is_3d) point.z = no_height;
    }
    positions_ += std::ssize(line.points);
    parts_.push_back({roles_.size(), std::move(line)});
  }

  SurveySink& sink_;
  /// The layer's and the file's.
  std::string name_;
  std::vector<HeightAttribute> fields_;
  const HeightAttribute* field_ = nullptr;
  std::vector<std::string> number_fields_;
  std::vector<FeaturePart> parts_;
  /// One for each feature.
  std::vector<std::optional<LineRole>> roles_;
  int64_t positions_ = 0;
  bool has_wanted_field_ = false;
  bool has_areas_ = false;
  /// Whether any z is other than zero.
  bool has_z_ = false;
};

}  // namespace

void read_ogr_survey(SurveySink& sink) {
  const GdalSession gdal;
  const GroundLayers dataset(sink.path(), sink.options(), gdal);
  MeshDeclaration& declared = sink.declared();
  declared = {.format = dataset.format(), .up = UpAxis::z};
  const std::string& wanted = sink.options().survey.height_field;
  std::vector<std::string> number_fields;
  bool has_wanted_field = false;
  bool has_heights_by_name = false;
  for (OGRLayerH source : dataset.layers()) {
    const std::string name = dataset.name_of(source);
    OgrSurveyLayer read(source, name, sink);
    if (gdal.failed()) fail("{}: layer \"{}\" cannot be read: {}", sink.path(), name, gdal.error());
    SurveyLayer& layer = sink.select({.layer = name});
    const bool has_heights = read.settle_heights(layer);
    has_wanted_field = has_wanted_field || read.has_wanted_field();
    has_heights_by_name = has_heights_by_name || (has_heights && layer.is_taken);
    std::ranges::copy(read.number_fields(), std::back_inserter(number_fields));
    const std::string crs = layer.is_taken ? ogr_layer_crs(source) : "";
    if (declared.crs.empty()) declared.crs = crs;
    read.hand_on(Reprojection(crs, declared.crs), layer);
  }
  const std::string listed = number_fields.empty() ? "" : ", of " + first_few(number_fields);
  if (!wanted.empty() && !has_wanted_field && has_heights_by_name) {
    sink.summary().warn(fmt::format("{}: it has no field {}, so its heights were found without it.",
                                    sink.path(), json_quoted(wanted)));
  }
  // A city model comes as many files, of which some have no surfaces.
  if (declared.format == "GML" && sink.file().layers.back().points.empty() &&
      sink.file().layers.back().lines.empty())
    return;
  if (!sink.file().why_no_heights.empty()) return;
  sink.file().why_no_heights = fmt::format(
      "holds points, lines or flat polygons ({}) with no heights, so it is no ground. If a field "
      "has them, name it with --height-field{}. `talus drape` lays them on other ground.",
      declared.format, listed);
}

}  // namespace talus
