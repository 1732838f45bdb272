#include "core/fail.h"
#include "sources/mesh/axis_order.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/xml_file.h"

namespace talus {
namespace {

std::string gml_id(pugi::xml_node element) {
  const pugi::xml_attribute id = element.find_attribute([](pugi::xml_attribute attribute) {
    return std::string_view(attribute.name()).ends_with(":id");
  });
  return id.value();
}

/// The CRS of the first geometry in `relief`, or else the first in the file.
std::string gml_crs_name(const XmlFile& file, pugi::xml_node relief) {
  std::string name;
  for (const pugi::xml_node top : {relief, file.root()}) {
    walk_elements(top, [&name](pugi::xml_node element) {
      if (name.empty()) name = element.attribute("srsName").value();
      return name.empty();
    });
  }
  // The German surveys' own names.
  if (name.starts_with("urn:adv:crs:ETRS89_UTM3")) return "EPSG:258" + name.substr(22, 2);
  if (name.starts_with("urn:adv:crs:DE_DHDN_3GK") && name[23] >= '2' && name[23] <= '5')
    return fmt::format("EPSG:{}", 31464 + name[23] - '0');
  // GML 2's spelling.
  constexpr std::string_view old_start = "http://www.opengis.net/gml/srs/epsg.xml#";
  if (name.starts_with(old_start)) return "EPSG:" + name.substr(old_start.size());
  return name;
}

class ReliefReader {
 public:
  ReliefReader(const XmlFile& file, MeshSink& sink, const std::string& crs)
      : file_(file),
        sink_(sink),
        // After "EPSG:n", programs write east first.
        north_first_(!crs.starts_with("EPSG:") && is_north_first(crs)) {
    if (const auto order = sink.options().axis_order) swaps_ = order == AxisOrder::north_east;
  }

  void read(pugi::xml_node relief) {
    sink_.select({.layer = "TINRelief",
                  .objects = {gml_id(relief), child_named(relief, "name").text().get()}});
    walk_elements(child_named(relief, "tin"), [this](pugi::xml_node element) {
      const bool is_face = local_name(element) == "Triangle" || local_name(element) == "Polygon";
      if (is_face) read_face(element);
      return !is_face;
    });
  }

 private:
  void read_face(pugi::xml_node face) {
    numbers_.clear();
    walk_elements(child_named(face, "exterior"), [this](pugi::xml_node element) {
      const std::string_view name = local_name(element);
      if (name == "posList" || name == "pos") file_.append_numbers(element, numbers_);
      if (name == "coordinates") file_.append_numbers(element, numbers_, ',');
      if (element.attribute("srsDimension").as_int(3) != 3)
        file_.fail_at(element, "the triangle has no heights");
      return true;
    });
    if (numbers_.size() < 9 || numbers_.size() % 3 != 0) {
      file_.fail_at(face,
                    fmt::format("expected three corners of three numbers each, found {} numbers",
                                numbers_.size()));
    }
    ring_.clear();
    for (size_t i = 0; i < numbers_.size(); i += 3)
      ring_.emplace_back(numbers_[i], numbers_[i + 1], numbers_[i + 2]);
    if (!swaps_) {
      const glm::dvec2 first =
          north_first_ ? glm::dvec2(ring_[0].y, ring_[0].x) : glm::dvec2(ring_[0]);
      swaps_ = north_first_ != is_other_way_round(first, file_.path(), sink_);
    }
    if (*swaps_) {
      for (glm::dvec3& corner : ring_) std::swap(corner.x, corner.y);
    }
    sink_.polygon(std::span(&ring_, 1));
  }

  const XmlFile& file_;
  MeshSink& sink_;
  bool north_first_;
  std::optional<bool> swaps_;
  std::vector<double> numbers_;
  std::vector<glm::dvec3> ring_;
};

}  // namespace

bool read_citygml_relief(const XmlFile& file, MeshSink& sink) {
  std::vector<pugi::xml_node> reliefs;
  int64_t others = 0;
  walk_elements(file.root(), [&](pugi::xml_node element) {
    const std::string_view name = local_name(element);
    if (name == "TINRelief") reliefs.push_back(element);
    if (name == "Polygon") ++others;
    return name != "TINRelief" && name != "Polygon";
  });
  if (reliefs.empty()) return false;

  const std::string crs = gml_crs_name(file, reliefs.front());
  sink.findings().declared = {.format = "CityGML", .crs = crs, .up = UpAxis::z};
  sink.findings().summary.count("other_geometries_skipped", others);
  ReliefReader reader(file, sink, crs);
  for (const pugi::xml_node relief : reliefs) reader.read(relief);
  return true;
}

}  // namespace talus
