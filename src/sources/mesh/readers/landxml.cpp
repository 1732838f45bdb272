#include <unordered_map>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/xml_file.h"

namespace talus {
namespace {

std::optional<double> landxml_unit(const XmlFile& file, pugi::xml_node units,
                                   const char* attribute) {
  static const std::map<std::string, double> metres{{"millimeter", 0.001},
                                                    {"centimeter", 0.01},
                                                    {"meter", 1},
                                                    {"kilometer", 1000},
                                                    {"inch", 0.0254},
                                                    {"foot", 0.3048},
                                                    {"feet", 0.3048},
                                                    {"ussurveyfoot", 1200.0 / 3937},
                                                    {"mile", 1609.344},
                                                    {"miles", 1609.344},
                                                    {"internationalfoot", 0.3048}};
  const std::string name = units.attribute(attribute).value();
  if (name.empty()) return std::nullopt;
  const auto found = metres.find(lower_case(name));
  if (found == metres.end()) {
    file.fail_at(units, fmt::format("unknown unit {}. Give --mesh-unit.", quoted_excerpt(name)));
  }
  return found->second;
}

void read_landxml_surface(const XmlFile& file, pugi::xml_node definition, MeshSink& sink) {
  sink.release_vertices();
  std::unordered_map<std::string_view, uint32_t> vertex_of;
  std::vector<double> numbers;
  for (const pugi::xml_node list : children_named(definition, "Pnts")) {
    for (const pugi::xml_node point : children_named(list, "P")) {
      numbers.clear();
      file.append_numbers(point, numbers);
      if (numbers.size() != 3)
        file.fail_at(point, "expected a northing, an easting and a height in <P>");
      const std::string_view id = without_outer_space(point.attribute("id").value());
      const glm::dvec3 position(numbers[1], numbers[0], numbers[2]);
      const auto [entry, is_new] = vertex_of.try_emplace(id, sink.vertices().size());
      if (is_new) {
        sink.vertices().push_back(position);
      } else if (sink.vertices()[entry->second] != position) {
        file.fail_at(point, fmt::format("two different points have the id {}", quoted_excerpt(id)));
      }
    }
  }
  std::vector<uint32_t> corners;
  for (const pugi::xml_node list : children_named(definition, "Faces")) {
    for (const pugi::xml_node face : children_named(list, "F")) {
      if (face.attribute("i").as_bool()) {
        sink.findings().summary.count("invisible_faces_skipped");
        continue;
      }
      corners.clear();
      std::string_view ids = face.text().get();
      for (std::string_view id = take_word(ids); !id.empty(); id = take_word(ids)) {
        const auto found = vertex_of.find(id);
        if (found == vertex_of.end()) {
          file.fail_at(face, fmt::format("the face uses point {}, which the surface lacks",
                                         quoted_excerpt(id)));
        }
        corners.push_back(found->second);
      }
      if (corners.size() < 3) file.fail_at(face, "expected three or four points in <F>");
      sink.polygon(corners);
    }
  }
}

}  // namespace

void declare_landxml(const XmlFile& file, MeshSink& sink) {
  MeshDeclaration& declared = sink.findings().declared;
  declared = {.format = "LandXML", .up = UpAxis::z};
  const pugi::xml_node all_units = child_named(file.root(), "Units");
  pugi::xml_node units = child_named(all_units, "Metric");
  if (units.empty()) units = child_named(all_units, "Imperial");
  if (!sink.options().unit) {
    declared.unit = landxml_unit(file, units, "linearUnit");
    declared.height_unit = landxml_unit(file, units, "elevationUnit");
  }
  const pugi::xml_node crs = child_named(file.root(), "CoordinateSystem");
  const std::string code = crs.attribute("epsgCode").value();
  declared.crs = integer_in(code) ? "EPSG:" + code : code;
  if (code.empty() || code == "0") declared.crs = crs.attribute("ogcWktCode").value();
  for (const char* name : {"verticalDatum", "verticalCoordinateSystemName"}) {
    if (declared.datum.empty()) declared.datum = crs.attribute(name).value();
  }
}

void read_landxml(const XmlFile& file, const std::string& path, MeshSink& sink) {
  declare_landxml(file, sink);
  std::vector<std::string> taken;
  for (const pugi::xml_node group : children_named(file.root(), "Surfaces")) {
    for (const pugi::xml_node surface : children_named(group, "Surface")) {
      const pugi::xml_node definition = child_named(surface, "Definition");
      if (definition.empty()) {
        sink.findings().summary.count("surfaces_without_faces_skipped");
        continue;
      }
      const std::string name = surface.attribute("name").value();
      if (sink.select({.layer = name})) taken.push_back(name);
      read_landxml_surface(file, definition, sink);
    }
  }
  if (taken.size() > 1 && sink.options().include.empty()) {
    sink.findings().summary.warn(fmt::format(
        "{}: all its {} surfaces were taken, and they may overlap. Choose one, as in --include {}.",
        path, taken.size(), json_quoted(taken.front())));
  }
}

}  // namespace talus
