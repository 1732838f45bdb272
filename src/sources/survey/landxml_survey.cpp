#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/xml_file.h"
#include "sources/survey/survey_readers.h"

namespace talus {
namespace {

class LandXmlSurvey {
 public:
  LandXmlSurvey(const XmlFile& file, SurveySink& sink) : file_(file), sink_(sink) {}

  void read() {
    declare_landxml(file_, sink_.faces());
    for (const pugi::xml_node surface : items(file_.root(), "Surfaces", "Surface"))
      read_surface(surface);
    // A file's other points include pipes and control points, so a surface's own come first.
    if (has_surface_points_) return;
    sink_.summary().count("plan_features_skipped",
                          std::ssize(items(file_.root(), "PlanFeatures", "PlanFeature")));
    walk_elements(file_.root(), [this](pugi::xml_node element) {
      if (local_name(element) == "CgPoint") read_loose_point(element);
      return local_name(element) == "CgPoints" || local_name(element) == "Survey";
    });
  }

 private:
  static std::vector<pugi::xml_node> items(pugi::xml_node parent, std::string_view group,
                                           std::string_view item) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node list : children_named(parent, group))
      std::ranges::copy(children_named(list, item), std::back_inserter(found));
    return found;
  }

  void read_surface(pugi::xml_node surface) {
    const std::string name = surface.attribute("name").value();
    SurveyLayer& layer = sink_.select({.layer = name});
    bool has_own_points = false;
    for (const pugi::xml_node data : children_named(surface, "SourceData")) {
      for (const pugi::xml_node list : children_named(data, "DataPoints")) {
        for (const glm::dvec3& point : positions_in(list)) {
          sink_.point(point);
          has_own_points = true;
        }
      }
      read_lines(data);
    }
    const pugi::xml_node definition = child_named(surface, "Definition");
    if (!has_own_points || items(definition, "Faces", "F").empty()) {
      for (const pugi::xml_node point : items(definition, "Pnts", "P")) read_point(point);
    }
    has_surface_points_ = has_surface_points_ || !layer.points.empty();
    check_lies_apart(layer);
  }

  void read_lines(pugi::xml_node data) {
    for (const pugi::xml_node line : items(data, "Breaklines", "Breakline"))
      sink_.line({.points = positions_in(line), .role = LineRole::breakline});
    for (const pugi::xml_node contour : items(data, "Contours", "Contour")) {
      const std::optional<double> height =
          real_in(without_outer_space(contour.attribute("elev").value()));
      DrawnLine line{.points = positions_in(contour, height.value_or(no_height)),
                     .role = LineRole::contour};
      if (!line.points.empty() && !line.has_heights())
        file_.fail_at(contour, "expected a number as the elev of <Contour>");
      sink_.line(std::move(line));
    }
    for (const pugi::xml_node ring : items(data, "Boundaries", "Boundary")) {
      const std::string type = lower_case(ring.attribute("bndType").value());
      const bool is_hole = type == "void" || type == "hole";
      if (!is_hole && !type.empty() && type != "outer" && type != "island") {
        sink_.summary().count("other_boundaries_skipped");
        continue;
      }
      sink_.line({.points = positions_in(ring),
                  .is_closed = true,
                  .role = is_hole ? LineRole::hole : LineRole::boundary});
    }
  }

  /// Those of its lists. A list in two dimensions lies at `level`.
  std::vector<glm::dvec3> positions_in(pugi::xml_node element, double level = no_height) {
    std::vector<glm::dvec3> positions;
    for (const pugi::xml_node list : element.children()) {
      const std::string_view name = local_name(list);
      if (name != "PntList3D" && name != "PntList2D") continue;
      const size_t size = name == "PntList3D" ? 3 : 2;
      numbers_.clear();
      file_.append_numbers(list, numbers_);
      if (numbers_.size() % size != 0) {
        file_.fail_at(list, fmt::format("<{}> has {} numbers, but needs {} for each point", name,
                                        numbers_.size(), size));
      }
      for (size_t i = 0; i < numbers_.size(); i += size)
        positions.emplace_back(numbers_[i + 1], numbers_[i], size == 3 ? numbers_[i + 2] : level);
    }
    return positions;
  }

  void read_point(pugi::xml_node point) {
    numbers_.clear();
    file_.append_numbers(point, numbers_);
    // It only refers to another point.
    if (numbers_.empty()) return;
    if (numbers_.size() != 2 && numbers_.size() != 3) {
      file_.fail_at(point, fmt::format("expected a northing, an easting and a height in <{}>",
                                       local_name(point)));
    }
    sink_.point({numbers_[1], numbers_[0], numbers_.size() == 3 ? numbers_[2] : no_height});
  }

  void read_loose_point(pugi::xml_node point) {
    const std::string group = point.parent().attribute("name").value();
    SurveyLayer& layer = sink_.select({.layer = group.empty() ? "CgPoints" : group});
    // Choosing a surface whose lines run between these points must not drop them.
    layer.is_taken = layer.is_taken || (!surfaces_.empty() && sink_.options().mesh.exclude.empty());
    read_point(point);
  }

  /// Existing and designed ground, triangulated together, would be neither.
  void check_lies_apart(const SurveyLayer& layer) {
    Box2 box;
    for_each_position(layer, [&box](const glm::dvec3& position) {
      if (has_height(position)) box.add(glm::dvec2(position));
    });
    if (box.empty()) return;
    const auto area = [](const Box2& own) { return own.empty() ? 0 : own.size().x * own.size().y; };
    for (const auto& [name, other] : surfaces_) {
      if (name == layer.name || !sink_.options().mesh.include.empty() ||
          area(box.intersection(other)) <= std::min(area(box), area(other)) / 2)
        continue;
      fail("{}: its surfaces {} and {} cover the same ground. Choose one, as in --include {}.",
           sink_.path(), json_quoted(name), json_quoted(layer.name), json_quoted(name));
    }
    if (surfaces_.size() == most_surfaces)
      fail("{}: has more than {} surfaces. Choose some with --include.", sink_.path(),
           most_surfaces);
    surfaces_.emplace_back(layer.name, box);
  }

  static constexpr size_t most_surfaces = 10'000;

  const XmlFile& file_;
  SurveySink& sink_;
  std::vector<double> numbers_;
  /// Those that were taken, and have heights.
  std::vector<std::pair<std::string, Box2>> surfaces_;
  bool has_surface_points_ = false;
};

}  // namespace

void read_landxml_survey(const XmlFile& file, SurveySink& sink) {
  LandXmlSurvey(file, sink).read();
}

}  // namespace talus
