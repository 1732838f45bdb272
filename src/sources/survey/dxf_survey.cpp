#include <algorithm>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/dxf_names.h"
#include "sources/mesh/readers/dxf_shapes.h"
#include "sources/mesh/readers/dxf_walk.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/transforms.h"
#include "sources/survey/dxf_curves.h"
#include "sources/survey/height_fields.h"
#include "sources/survey/survey_names.h"
#include "sources/survey/survey_readers.h"

namespace talus {
namespace {

/// In metres: how far a chord may stray from its curve.
constexpr double chord_tolerance = 0.005;
/// In metres. A smaller block or circle stands for one point, as a tree's or a manhole's does.
constexpr double widest_symbol = 20;
constexpr double widest_round_symbol = 4;

/// A line, or a point if it has one vertex.
struct DxfMark {
  std::string_view layer;
  bool is_invisible = false;
  DrawnLine line;
  bool is_symbol = false;
};

struct DxfPlacing {
  DxfInsert insert;
  /// From an attribute such as ELEV.
  std::optional<double> height;
};

/// A block, or the drawing itself.
struct DxfMarks {
  glm::dvec3 base{0};
  std::vector<DxfMark> marks;
  std::vector<DxfPlacing> placings;
  Box3 box;
};

class DxfSurvey {
 public:
  DxfSurvey(MeshInput& input, SurveySink& sink, bool is_converted)
      : sink_(sink), records_(input), names_(input, records_.is_binary(), is_converted) {}

  void read() {
    sink_.declared() = {.format = records_.is_binary() ? "DXF, binary" : "DXF", .up = UpAxis::z};
    walk_dxf(
        records_, names_, blocks_, [this] { read_header(); },
        [this](DxfMarks* block) { read_entity(block != nullptr ? *block : drawing_); });
    drop_unit_of_template();
    emit(drawing_, glm::dmat4(1), "0", {});
    emit_symbols();
  }

 private:
  void read_header() {
    sink_.declared().unit = dxf_header_unit(records_);
    names_.read_header(records_);
  }

  /// The metres in a unit, for sizes that need only be about right. A header's inches and
  /// millimetres are too often wrong to be used here.
  [[nodiscard]] double rough_unit() {
    const double declared = sink_.declared().unit.value_or(1);
    return sink_.options().mesh.unit.value_or(declared < 0.1 ? 1 : declared);
  }

  void read_entity(DxfMarks& into) {
    const std::string_view type = records_.type();
    if (type == "ATTRIB") return read_attribute(into);
    takes_attributes_ = false;
    if (records_.integer(67) == 1) return;
    if (type == "INSERT") {
      takes_attributes_ = true;
      into.box.add(
          glm::dvec3(into.placings.emplace_back(read_dxf_insert(records_)).insert.placing[3]));
      return;
    }
    DxfMark mark{records_.text(8), records_.integer(60) == 1};
    const glm::dvec3 first = records_.point(10);
    if (type == "POINT") {
      mark.line.points = {first};
    } else if (type == "CIRCLE" && 2 * records_.number(40) * rough_unit() < widest_round_symbol) {
      mark.line.points = {transformed_point(dxf_object_axes(records_.point(210)), first)};
      mark.is_symbol = true;
    } else {
      mark.line = read_dxf_curve(records_, chord_tolerance / rough_unit());
      if (mark.line.points.size() < 2) return;
    }
    held_ += std::ssize(mark.line.points);
    if (held_ > most_survey_positions) sink_.count_positions(held_);
    for (const glm::dvec3& point : mark.line.points) into.box.add(point);
    into.marks.push_back(std::move(mark));
  }

  void read_attribute(DxfMarks& into) {
    if (!takes_attributes_ || into.placings.empty()) return;
    const std::string& wanted = sink_.options().survey.height_field;
    const std::string& tag = names_.name(records_.text(2));
    if (wanted.empty() ? names_ground_heights(tag) : lower_case(tag) == lower_case(wanted))
      into.placings.back().height = real_in(records_.text(1));
  }

  /// Maps in metres are often drawn on a template that says inches or millimetres.
  void drop_unit_of_template() {
    std::optional<double>& unit = sink_.declared().unit;
    if (!unit || *unit >= 0.1 || sink_.options().mesh.unit) return;
    int64_t balance = 0;
    const auto vote = [&balance](const glm::dvec3& p) {
      const auto [less, more] = std::minmax({std::abs(p.x), std::abs(p.y)});
      balance += less > 1e4 && more > 3e5 && more < 1e8 && std::abs(p.z) < 9000 ? 1 : -1;
    };
    for (const DxfMark& mark : drawing_.marks) vote(mark.line.points.front());
    for (const DxfPlacing& placing : drawing_.placings) vote(placing.insert.placing[3]);
    if (balance <= 0) return;
    sink_.summary().note(fmt::format(
        "{}: it declares a unit of {:.9g} m, but its coordinates are a map's, and were taken as "
        "they are. --mesh-unit sets a unit.",
        sink_.path(), *unit));
    unit.reset();
  }

  void emit(const DxfMarks& drawn, const glm::dmat4& matrix, std::string_view outer_layer,
            std::string_view hidden_by) {
    for (const DxfMark& mark : drawn.marks) {
      DrawnLine line = mark.line;
      for (glm::dvec3& point : line.points) point = transformed_point(matrix, point);
      const MeshPart part =
          part_on(dxf_layer_within(mark.layer, outer_layer), mark.is_invisible, hidden_by);
      if (mark.is_symbol) {
        add_symbol(part, line.points[0]);
        continue;
      }
      SurveyLayer& layer = sink_.select(part);
      layer.zero_may_be_flat = true;
      if (line.points.size() > 1) {
        sink_.line(std::move(line));
      } else {
        sink_.point(line.points[0]);
        points_ += int{layer.is_taken && line.points[0].z != 0};
      }
    }
    for (const DxfPlacing& placing : drawn.placings)
      emit(placing, matrix, dxf_layer_within(placing.insert.layer, outer_layer), hidden_by);
  }

  void emit(const DxfPlacing& placing, const glm::dmat4& outer, std::string_view layer,
            std::string_view hidden_by) {
    const DxfInsert& insert = placing.insert;
    if (objects_.size() >= max_mesh_nesting) {
      fail("{}: block {} holds itself, or blocks nest more than {} deep", sink_.path(),
           quoted_excerpt(insert.block), max_mesh_nesting);
    }
    sink_.count_positions(static_cast<size_t>(insert.copies.x) * insert.copies.y);
    const DxfMarks& block = blocks_[lower_case(insert.block)];
    glm::dvec3 place = outer * insert.placing[3];
    objects_.push_back(names_.name(insert.block));
    if (is_symbol(block, placing, place)) {
      if (place.z == 0 || !sink_.options().survey.height_field.empty())
        place.z = placing.height.value_or(place.z);
      add_symbol(part_on(layer, insert.is_invisible, hidden_by), place);
    } else {
      if (const DxfLayer& own = names_.layer(layer); own.is_frozen) hidden_by = own.name;
      if (insert.is_invisible) hidden_by = invisible_name;
      for (int row = 0; row < insert.copies.y; ++row) {
        for (int column = 0; column < insert.copies.x; ++column)
          emit(block, insert.matrix_of(outer, {column, row}, block.base), layer, hidden_by);
      }
    }
    objects_.pop_back();
  }

  /// A block that holds a whole drawing is wide, or lies far from its own base.
  [[nodiscard]] bool is_symbol(const DxfMarks& block, const DxfPlacing& placing,
                               const glm::dvec3& place) {
    if (block.box.empty() || placing.height) return true;
    const bool is_flat = block.box.low.z == 0 && block.box.high.z == 0;
    if (is_flat && place.z != 0) return true;
    Box3 reach = block.box;
    reach.add(block.base);
    const glm::dvec3 size = glm::abs(reach.size() * placing.insert.scale) * rough_unit();
    return std::max(size.x, size.y) < widest_symbol;
  }

  MeshPart part_on(std::string_view layer_name, bool is_invisible, std::string_view hidden_by) {
    const DxfLayer& layer = names_.layer(layer_name);
    if (layer.is_frozen || layer.is_off) hidden_by = layer.name;
    if (is_invisible) hidden_by = invisible_name;
    return {.layer = layer.name, .objects = objects_, .hidden_by = std::string(hidden_by)};
  }

  void add_symbol(MeshPart part, const glm::dvec3& place) {
    sink_.count_positions(1);
    if (symbols_.empty() || symbols_.back().first != part)
      symbols_.emplace_back(std::move(part), std::vector<glm::dvec3>());
    symbols_.back().second.push_back(place);
  }

  /// Where a drawing has POINTs, its symbols repeat them, or are labels that stand beside them.
  void emit_symbols() {
    int64_t with_heights = 0;
    for (const auto& [part, places] : symbols_) {
      if (!sink_.select(part).is_taken) continue;
      with_heights += std::ranges::count_if(places, [](const glm::dvec3& p) { return p.z != 0; });
    }
    if (2 * points_ >= with_heights) return sink_.summary().count("symbols_skipped", with_heights);
    for (const auto& [part, places] : symbols_) {
      sink_.select(part).zero_may_be_flat = true;
      for (const glm::dvec3& place : places) sink_.point(place);
    }
  }

  SurveySink& sink_;
  DxfRecords records_;
  DxfNames names_;
  std::map<std::string, DxfMarks> blocks_;
  DxfMarks drawing_;
  bool takes_attributes_ = false;
  int64_t held_ = 0;
  /// The blocks that are being placed.
  std::vector<std::string> objects_;
  std::vector<std::pair<MeshPart, std::vector<glm::dvec3>>> symbols_;
  /// The POINTs that were taken, and have heights.
  int64_t points_ = 0;
};

}  // namespace

void read_dxf_survey(MeshInput& input, SurveySink& sink, bool is_converted) {
  DxfSurvey(input, sink, is_converted).read();
}

}  // namespace talus
