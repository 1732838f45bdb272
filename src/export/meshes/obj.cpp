#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "core/fail.h"
#include "core/files.h"
#include "core/globe.h"
#include "export/in_order.h"
#include "export/meshes/ground_node.h"
#include "export/meshes/mesh_exports.h"
#include "export/output_stream.h"
#include "export/targets.h"

namespace talus {
namespace {

/// OBJ has no quoting, so a name must be one word that starts no comment.
std::string obj_word(std::string name) {
  std::ranges::replace_if(name, [](uint8_t c) { return c <= ' ' || c == '#' || c == '\\'; }, '_');
  return name;
}

/// Doubles get the fewest digits that read back exactly.
template <class T>
void put_number(std::string& text, char before, T value) {
  std::array<char, 32> digits{before};
  text.append(digits.data(),
              std::to_chars(digits.data() + 1, digits.data() + digits.size(), value).ptr);
}

template <class Vector>
void put_line(std::string& text, std::string_view word, const Vector& values) {
  text += word;
  for (int i = 0; i < values.length(); ++i) put_number(text, ' ', values[i]);
  text += '\n';
}

struct ObjTile {
  TerrainMesh mesh;
  std::string vertices;
};

class ObjWriter {
 public:
  ObjWriter(const MeshPyramid& pyramid, Summary& summary)
      : pyramid_(pyramid), materials_(ground_materials(pyramid.store(), summary)) {
    for (const TexturedMaterial& material : materials_) {
      std::string word = obj_word(material.name);
      while (std::ranges::count(words_, word) > 0) word += '_';
      words_.push_back(word);
      textured_ = textured_ || !material.image_name.empty();
    }
  }

  /// Writes the material library `path`, and the textures beside it.
  void write_library(const std::filesystem::path& path, const StagedFile& staged) const {
    std::string text = fmt::format("# made by {}\n", generator_name);
    for (size_t i = 0; i < materials_.size(); ++i) {
      const TexturedMaterial& material = materials_[i];
      text += "\nnewmtl " + words_[i] + '\n';
      put_line(text, "Kd", glm::vec3(material.for_gltf().colour));
      if (material.image_name.empty()) continue;
      const std::string name = path.stem().string() + "_" +
                               std::filesystem::path(material.image_name).filename().string();
      write_file(staged.side_file(name), material.read_image());
      text += "map_Kd " + name + '\n';
    }
    write_file(staged.side_file(path.string()), bytes_of(text));
  }

  [[nodiscard]] ObjTile read(const MeshPyramid::Node& node) const {
    ObjTile tile{pyramid_.read(node), "o " + object_name(node.entry.key) + '\n'};
    const TerrainMesh& mesh = tile.mesh;
    for (const glm::dvec3& position : mesh.positions) put_line(tile.vertices, "v", position);
    for (size_t i = 0; i < mesh.normals.size(); ++i) {
      glm::dvec3 normal = glm::normalize(mesh.normals[i]);
      if (pyramid_.on_globe()) normal = normal * globe::east_north_up(LonLat(mesh.positions[i]));
      put_line(tile.vertices, "vn", glm::round(normal * 1e3) / 1e3);
    }
    for (size_t i = 0; textured_ && i < mesh.positions.size(); ++i) {
      const double repeat =
          materials_[mesh.materials.empty() ? 0 : mesh.materials[i]].texture_repeat;
      const glm::dvec2 whole =
          glm::floor(texture_place(pyramid_.table(), mesh.positions[0], repeat));
      put_line(tile.vertices, "vt",
               glm::vec2(texture_place(pyramid_.table(), mesh.positions[i], repeat) - whole));
    }
    return tile;
  }

  /// The faces of the next tile in the file, by material.
  [[nodiscard]] std::string faces(const TerrainMesh& mesh) {
    std::vector<size_t> order(mesh.indices.size() / 3);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) { return mesh.material_of(i); });
    std::string text;
    int material = -1;
    for (const size_t triangle : order) {
      if (mesh.material_of(triangle) != material) {
        material = mesh.material_of(triangle);
        text += "usemtl " + words_[material] + '\n';
      }
      text += 'f';
      for (const uint32_t index : std::span(mesh.indices).subspan(3 * triangle, 3)) {
        put_number(text, ' ', next_vertex_ + index);
        if (textured_) put_number(text, '/', next_vertex_ + index);
        if (mesh.normals.empty()) continue;
        if (!textured_) text += '/';
        put_number(text, '/', next_normal_ + index);
      }
      text += '\n';
    }
    next_vertex_ += mesh.positions.size();
    next_normal_ += mesh.normals.size();
    return text;
  }

 private:
  const MeshPyramid& pyramid_;
  std::vector<TexturedMaterial> materials_;
  std::vector<std::string> words_;
  bool textured_ = false;
  uint64_t next_vertex_ = 1;
  uint64_t next_normal_ = 1;
};

}  // namespace

void write_obj(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
               std::optional<int> level, const RunOptions& run, Summary& summary) {
  const MeshPyramid pyramid = MeshPyramid::north_up(std::move(store), summary);
  const auto nodes = pyramid.cover(level);
  summary.set("level", level.value_or(pyramid.depth()));
  summary.set("tiles", nodes.size());
  if (pyramid.on_globe())
    summary.note("x and y are longitude and latitude; --to gltf writes metres");

  StagedFile staged(output, export_job(ExportTarget::obj), run.force);
  ObjWriter writer(pyramid, summary);
  const std::string library = obj_word(output.stem().string()) + ".mtl";
  writer.write_library(library, staged);
  OutputStream file(staged.path(), output);
  file.write(bytes_of(
      fmt::format("# made by {}; x east, y north, z up\nmtllib {}\n", generator_name, library)));
  make_in_order(
      nodes.size(), run, [&](size_t i) { return writer.read(*nodes[i]); },
      [&](size_t /*i*/, const ObjTile& tile) {
        file.write(bytes_of(tile.vertices));
        file.write(bytes_of(writer.faces(tile.mesh)));
        summary.count("triangles", std::ssize(tile.mesh.indices) / 3);
      });
  file.close();
  summary.set("size_bytes", std::filesystem::file_size(staged.path()));
  staged.publish();
}

}  // namespace talus
