// Written by hand: Assimp rounds positions to floats, and tinyobjloader reads a bad number as 0.

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "inputs/text/decoder.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

std::string rest_as_name(std::string_view line) { return std::string(without_outer_space(line)); }

/// The file name in a map_Kd statement, which may have spaces and follows any options.
std::string mtl_texture_name(std::string_view line) {
  std::string_view ahead = line;
  for (std::string_view word = take_word(ahead); word.starts_with('-');) {
    const bool takes_several = word == "-o" || word == "-s" || word == "-t" || word == "-mm";
    std::ignore = take_word(ahead);
    do {
      line = ahead;
      word = take_word(ahead);
    } while (takes_several && real_in(word));
  }
  std::string name = rest_as_name(line);
  std::ranges::replace(name, '\\', '/');
  return name;
}

/// The unit that a comment declares, in the words of SketchUp or of Maya.
std::optional<double> obj_comment_unit(std::string_view comment) {
  static const std::map<std::string_view, double> metres{
      {"millimeters", 0.001}, {"centimeters", 0.01}, {"meters", 1},     {"kilometers", 1000},
      {"inches", 0.0254},     {"feet", 0.3048},      {"yards", 0.9144}, {"miles", 1609.344}};
  const std::string text = lower_case(without_outer_space(comment));
  for (const std::string_view start : {"file units = ", "this file uses "}) {
    if (!text.starts_with(start)) continue;
    std::string_view rest = std::string_view(text).substr(start.size());
    const auto found = metres.find(take_word(rest));
    if (found != metres.end()) return found->second;
  }
  return std::nullopt;
}

void read_mtl(const std::string& path, MeshSink& sink) {
  MeshInput input(path, sink.source_options().encoding);
  MeshFindings& findings = sink.findings();
  Material* material = nullptr;
  for (LineCursor lines(path, input.text()); lines.next();) {
    const std::string_view keyword = lines.word();
    if (keyword == "newmtl") {
      material = &findings.materials[rest_as_name(lines.line())];
    } else if (material != nullptr && keyword == "Kd") {
      const double red = real_in(lines.word()).value_or(material->colour.x);
      const double green = real_in(lines.word()).value_or(red);
      material->colour = {red, green, real_in(lines.word()).value_or(red)};
    } else if (material != nullptr && keyword == "map_Kd") {
      material->texture = mtl_texture_name(lines.line());
    }
  }
}

class ObjReader {
 public:
  ObjReader(MeshInput& input, MeshSink& sink)
      : path_(input.path()), sink_(sink), lines_(input.path(), input.text()) {}

  void read() {
    sink_.findings().declared.format = "OBJ";
    while (next_statement()) {
      const std::string_view keyword = lines_.word();
      if (keyword == "v") {
        const double x = lines_.real("the vertex's x");
        const double y = lines_.real("the vertex's y");
        sink_.vertices().emplace_back(x, y, lines_.real("the vertex's z"));
      } else if (keyword == "f") {
        read_face();
      } else if (keyword == "vt") {
        const double u = lines_.real("the texture coordinate");
        uvs_.emplace_back(u, real_in(lines_.word()).value_or(0));
      } else if (keyword == "#" && sink_.vertices().empty()) {
        if (const auto unit = obj_comment_unit(lines_.line()))
          sink_.findings().declared.unit = unit;
      } else {
        read_name(keyword);
      }
    }
  }

 private:
  /// Joins lines that end in a backslash.
  bool next_statement() {
    if (!lines_.next()) return false;
    if (!lines_.line().ends_with('\\') || lines_.line().starts_with('#')) return true;
    joined_.clear();
    do {
      joined_ += lines_.line();
      if (!joined_.ends_with('\\')) break;
      joined_.back() = ' ';
    } while (lines_.next());
    lines_.line() = joined_;
    return true;
  }

  void read_name(std::string_view keyword) {
    if (keyword == "mtllib") return read_libraries();
    if (keyword == "usemtl") {
      part_.material = rest_as_name(lines_.line());
    } else if (keyword == "g") {
      part_.layer = rest_as_name(lines_.line());
    } else if (keyword == "o") {
      part_.objects = {rest_as_name(lines_.line())};
    } else {
      if (keyword == "surf") sink_.findings().summary.count("curved_surfaces_skipped");
      return;
    }
    sink_.select(part_);
  }

  /// The rest of the line is one name with spaces in it, or several names.
  void read_libraries() {
    const std::string folder = folder_of(path_);
    const std::string whole = rest_as_name(lines_.line());
    if (const auto path = find_side_file(folder, whole)) return read_mtl(*path, sink_);
    bool found = false;
    for (std::string_view name = lines_.word(); !name.empty(); name = lines_.word()) {
      const std::optional<std::string> path = find_side_file(folder, std::string(name));
      if (path) read_mtl(*path, sink_);
      found = found || path;
    }
    if (found) return;
    sink_.findings().summary.warn(
        fmt::format("the material library {} is missing, so colours and textures are unknown",
                    quoted_excerpt(checked_text(whole, path_))));
  }

  /// Numbers count from 1, or back from the last one so far.
  static std::optional<uint32_t> resolve(std::string_view word, size_t count) {
    const int64_t number = integer_in(word).value_or(0);
    const int64_t index = number < 0 ? static_cast<int64_t>(count) + number : number - 1;
    if (index < 0 || index >= static_cast<int64_t>(count)) return std::nullopt;
    return static_cast<uint32_t>(index);
  }

  void read_face() {
    corners_.clear();
    corner_uvs_.clear();
    for (auto word = lines_.word(); !word.empty() && word[0] != '#'; word = lines_.word()) {
      const size_t slash = word.find('/');
      const std::optional<uint32_t> vertex =
          resolve(word.substr(0, slash), sink_.vertices().size());
      if (!vertex) {
        lines_.fail_here(fmt::format("the face uses vertex {}, but there are {} vertices so far",
                                     quoted_excerpt(word.substr(0, slash)),
                                     sink_.vertices().size()));
      }
      corners_.push_back(*vertex);
      if (slash == std::string_view::npos) continue;
      word.remove_prefix(slash + 1);
      if (const auto uv = resolve(word.substr(0, word.find('/')), uvs_.size())) {
        corner_uvs_.push_back(uvs_[*uv]);
      }
    }
    if (corners_.size() < 3) {
      lines_.fail_here(fmt::format("the face has {} corners and needs 3. Is the file cut short?",
                                   corners_.size()));
    }
    if (corner_uvs_.size() != corners_.size()) corner_uvs_.clear();
    sink_.polygon(corners_, corner_uvs_);
  }

  std::string path_;
  MeshSink& sink_;
  LineCursor lines_;
  MeshPart part_;
  std::string joined_;
  std::vector<glm::dvec2> uvs_;
  std::vector<uint32_t> corners_;
  std::vector<glm::dvec2> corner_uvs_;
};

}  // namespace

void read_obj(MeshInput& input, MeshSink& sink) { ObjReader(input, sink).read(); }

}  // namespace talus
