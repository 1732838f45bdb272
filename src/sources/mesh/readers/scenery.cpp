#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/scenery_tokens.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

class SceneryReader {
 public:
  SceneryReader(MeshInput& input, MeshSink& sink) : sink_(sink), tokens_(input) {}

  void read() {
    sink_.findings().declared = {.format = "MaSzyna scenery", .unit = 1, .up = UpAxis::y};
    while (tokens_.next()) read_statement(std::string(tokens_.word()));
  }

 private:
  void read_statement(const std::string& keyword) {
    if (keyword == "node") {
      read_node();
    } else if (keyword == "origin") {
      const glm::dvec3 offset = vector("the origin");
      origins_.push_back(origins_.back() + offset);
    } else if (keyword == "endorigin") {
      if (origins_.size() > 1) origins_.pop_back();
    } else if (keyword == "rotate") {
      rotation_ = vector("the rotation");
    } else if (keyword == "scale") {
      vector("the scale");
      ++scales_;
    } else if (keyword == "endscale") {
      scales_ = std::max(scales_ - 1, 0);
    } else if (keyword == "trainset") {
      for (const char* what : {"its timetable", "its track", "its offset", "its speed"})
        tokens_.expect(what);
    } else if (keyword == "lua") {
      tokens_.expect("the script's name");
    } else if (is_one_of(keyword, {"terrain", "editorterrain"})) {
      const SceneryNode place = tokens_.place();
      // An .ehf file holds tiles that were cooked from triangles such as these.
      const std::string name = tokens_.expect("the terrain's name");
      if (!name.ends_with(".ehf")) warn_of_binary_terrain(place);
      if (name != "end" + keyword) skip_to("end" + keyword);
    } else if (is_one_of(keyword, {"area", "assignment", "atmo", "camera", "config", "description",
                                   "event", "isolated", "light", "sky", "test", "time"})) {
      skip_to("end" + keyword);
    }
  }

  void warn_of_binary_terrain(const SceneryNode& place) {
    sink_.findings().summary.warn(fmt::format(
        "{}:{}: this terrain is a binary model, which is not read", place.file, place.line));
  }

  glm::dvec3 vector(std::string_view what) {
    const double x = tokens_.number(what);
    const double y = tokens_.number(what);
    return {x, y, tokens_.number(what)};
  }

  void skip_to(const std::string& end) {
    const SceneryNode start = tokens_.place();
    while (tokens_.next()) {
      if (tokens_.word() == end) return;
    }
    tokens_.fail_here(
        fmt::format("the scenery ends before the \"{}\" of {}:{}", end, start.file, start.line));
  }

  void read_node() {
    const SceneryNode place = tokens_.place();
    tokens_.expect("the node's greatest range");
    const double least_range = real_in(tokens_.expect("the node's least range")).value_or(0);
    const std::string name = tokens_.expect("the node's name");
    const std::string type = tokens_.expect("the node's type");
    if (is_one_of(type, {"triangles", "triangle_strip", "triangle_fan"}))
      return read_triangles(place, name, type);

    Summary& summary = sink_.findings().summary;
    summary.count("other_nodes_skipped");
    if (type == "model" && least_range < 0) warn_of_binary_terrain(place);
    if (is_one_of(type, {"track", "traction", "model", "dynamic", "memcell", "sound"})) {
      skip_to("end" + type);
    } else if (is_one_of(type, {"lines", "line_strip", "line_loop"})) {
      skip_to("endline");
    } else if (is_one_of(type, {"eventlauncher", "tractionpowersource"})) {
      skip_to("end");
    } else {
      summary.warn(fmt::format("nodes of the unknown type {} were skipped", quoted_excerpt(type)));
    }
  }

  Material read_material() {
    Material material;
    if (tokens_.expect("the texture") == "material") {
      while (tokens_.expect("\"endmaterial\"") != "endmaterial") {
        if (tokens_.word() == "diffuse:") material.colour = vector("the colour") / 255.0;
      }
      tokens_.expect("the texture");
    }
    material.name = tokens_.word();
    std::ranges::replace(material.name, '\\', '/');
    if (material.name != "none") material.texture = material.name;
    return material;
  }

  void read_vertices() {
    positions_.clear();
    uvs_.clear();
    while (tokens_.expect("\"endtri\"") != "endtri") {
      const double x = tokens_.as_number("the vertex's x");
      const double y = tokens_.number("the vertex height");
      positions_.emplace_back(x, y, tokens_.number("the vertex's z"));
      vector("the normal");
      const double u = tokens_.number("the texture coordinate");
      uvs_.emplace_back(u, tokens_.number("the texture coordinate"));
      if (tokens_.expect("\"endtri\"") == "endtri") return;
    }
  }

  void read_triangles(const SceneryNode& place, const std::string& name, const std::string& type) {
    const Material material = read_material();
    read_vertices();
    const auto count = static_cast<uint32_t>(positions_.size());
    const bool is_list = type == "triangles";
    MeshFindings& findings = sink_.findings();
    if (is_list && count % 3 != 0) findings.summary.count("incomplete_triangles_skipped");

    // To the simulator, an origin that moves nothing places nothing.
    const bool is_placed =
        origins_.back() != glm::dvec3(0) || rotation_ != glm::dvec3(0) || scales_ > 0;
    if (is_placed && !sink_.options().placed) {
      findings.summary.count("placed_nodes_skipped");
      findings.dropped.placed += is_list ? count / 3 : std::max(count, 2U) - 2;
      return;
    }
    const MeshPart part{material.name, file_name_of(place.file), {name == "none" ? "" : name}};
    if (sink_.select(part)) {
      findings.nodes.push_back(place);
    } else if (!is_placed) {
      findings.summary.count("world_nodes_left_out");
      findings.summary.note(
          "MaSzyna will not draw the nodes that were left out, once the scenery names a terrain. "
          "To keep them, put them between `origin 0 0.001 0` and `endorigin`.");
    }
    findings.materials.try_emplace(material.name, material);

    const glm::dmat4 matrix = translation_by(origins_.back()) * rotation_about(1, rotation_.y) *
                              rotation_about(0, rotation_.x) * rotation_about(2, rotation_.z);
    const uint32_t first = sink_.release_vertices();
    for (const glm::dvec3& position : positions_)
      sink_.vertices().push_back(transformed_point(matrix, position));
    for (uint32_t i = 0; i + 2 < count; i += is_list ? 3 : 1) {
      glm::uvec3 t(type == "triangle_fan" ? 0 : i, i + 1, i + 2);
      if (type == "triangle_strip" && i % 2 == 1) std::swap(t.x, t.y);
      sink_.triangle(t + first, {uvs_[t.x], uvs_[t.y], uvs_[t.z]});
    }
  }

  MeshSink& sink_;
  SceneryTokens tokens_;
  /// Each is the sum of those that enclose it.
  std::vector<glm::dvec3> origins_{glm::dvec3(0)};
  glm::dvec3 rotation_{0};
  int scales_ = 0;
  std::vector<glm::dvec3> positions_;
  std::vector<glm::dvec2> uvs_;
};

}  // namespace

void read_scenery(MeshInput& input, MeshSink& sink) { SceneryReader(input, sink).read(); }

}  // namespace talus
