#include <glm/gtc/quaternion.hpp>
#include <numeric>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/gltf_data.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

template <size_t N>
std::array<double, N> gltf_numbers(const nlohmann::json& object, const char* key,
                                   std::array<double, N> absent) {
  const nlohmann::json& value = json_member(object, key);
  return value.is_null() ? absent : value.get<std::array<double, N>>();
}

glm::dmat4 gltf_node_matrix(const nlohmann::json& node) {
  if (node.contains("matrix")) {
    const auto values = gltf_numbers<16>(node, "matrix", {});
    glm::dmat4 matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = values[i];
    return matrix;
  }
  const auto t = gltf_numbers<3>(node, "translation", {0, 0, 0});
  const auto r = gltf_numbers<4>(node, "rotation", {0, 0, 0, 1});
  const auto s = gltf_numbers<3>(node, "scale", {1, 1, 1});
  // Quaternions are written with few digits, and one that is not of unit length would scale.
  const glm::dmat4 rotation = glm::mat4_cast(glm::normalize(glm::dquat(r[3], r[0], r[1], r[2])));
  return translation_by({t[0], t[1], t[2]}) * rotation * scaling_by({s[0], s[1], s[2]});
}

class GltfReader {
 public:
  GltfReader(MeshInput& input, MeshSink& sink, std::string& place)
      : sink_(sink), data_(input), place_(place) {}

  void read() {
    const nlohmann::json& root = data_.root();
    if (!json_member(root, "asset").is_object()) fail("it has no \"asset\", so it is not glTF");
    if (root.at("asset").value("version", "2").starts_with('1')) {
      fail("it is glTF 1, and only version 2 is read");
    }
    sink_.findings().declared = {
        .format = data_.is_binary() ? "GLB" : "glTF", .unit = 1, .up = UpAxis::y};
    for (const size_t node : root_nodes()) read_node(node, glm::dmat4(1), glm::dvec3(0));
  }

 private:
  [[nodiscard]] std::vector<size_t> root_nodes() const {
    const nlohmann::json& root = data_.root();
    if (root.contains("scenes")) {
      return data_.item("scenes", root.value("scene", 0)).value("nodes", std::vector<size_t>());
    }
    const nlohmann::json& nodes = json_member(root, "nodes");
    std::set<size_t> roots;
    for (size_t i = 0; i < nodes.size(); ++i) roots.insert(i);
    for (const nlohmann::json& node : nodes) {
      for (const nlohmann::json& child : json_member(node, "children"))
        roots.erase(child.get<size_t>());
    }
    return {roots.begin(), roots.end()};
  }

  void read_node(size_t index, const glm::dmat4& parent, glm::dvec3 origin) {
    place_ = fmt::format("node {}: ", index);
    const nlohmann::json& node = data_.item("nodes", index);
    if (!visited_.insert(index).second) fail("it is its own ancestor, or has two parents");
    if (part_.objects.size() >= max_mesh_nesting)
      fail("nodes nest more than {} deep", max_mesh_nesting);
    const glm::dmat4 matrix = parent * gltf_node_matrix(node);
    if (origin == glm::dvec3(0)) origin = matrix[3];
    if (json_member(node, "extensions").contains("EXT_mesh_gpu_instancing")) {
      sink_.findings().summary.count("instanced_objects_skipped");
      return;
    }

    part_.objects.push_back(node.value("name", ""));
    if (node.contains("mesh")) {
      const nlohmann::json& mesh = data_.item("meshes", node.at("mesh"));
      part_.objects.push_back(mesh.value("name", ""));
      sink_.add_origin(origin);
      for (const nlohmann::json& primitive : mesh.at("primitives"))
        read_primitive(primitive, matrix);
      part_.objects.pop_back();
    }
    for (const nlohmann::json& child : json_member(node, "children")) {
      read_node(child.get<size_t>(), matrix, origin);
    }
    part_.objects.pop_back();
  }

  [[nodiscard]] std::string texture_file(const nlohmann::json& reference) const {
    if (reference.is_null()) return "";
    const nlohmann::json* texture = &data_.item("textures", reference.at("index"));
    // WebP and KTX images are named in an extension.
    for (const nlohmann::json& extension : json_member(*texture, "extensions")) {
      if (!texture->contains("source")) texture = &extension;
    }
    if (!texture->contains("source")) return "";
    const std::string uri = data_.item("images", texture->at("source")).value("uri", "");
    return uri.starts_with("data:") ? "" : percent_decoded(uri);
  }

  /// Returns the scale of its texture coordinates.
  glm::dvec2 select_material(const nlohmann::json& index) {
    part_.material.clear();
    std::array<double, 2> uv_scale{1, 1};
    if (!index.is_null()) {
      const nlohmann::json& material = data_.item("materials", index);
      const nlohmann::json& look = json_member(material, "pbrMetallicRoughness");
      const nlohmann::json& texture = json_member(look, "baseColorTexture");
      part_.material = material.value("name", "");
      if (part_.material.empty()) part_.material = fmt::format("material_{}", index.get<size_t>());
      const auto colour = gltf_numbers<4>(look, "baseColorFactor", {1, 1, 1, 1});
      sink_.findings().materials.try_emplace(
          part_.material,
          Material{.texture = texture_file(texture), .colour = {colour[0], colour[1], colour[2]}});
      uv_scale =
          gltf_numbers(json_member(json_member(texture, "extensions"), "KHR_texture_transform"),
                       "scale", uv_scale);
    }
    sink_.select(part_);
    return {uv_scale[0], uv_scale[1]};
  }

  std::vector<uint32_t> corners_of(const nlohmann::json& primitive, size_t vertex_count) {
    std::vector<uint32_t> corners;
    if (!primitive.contains("indices")) {
      corners.resize(vertex_count);
      std::iota(corners.begin(), corners.end(), 0);
      return corners;
    }
    for (const double index : data_.values(primitive.at("indices"), 1)) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count))) {
        fail("triangle {} uses vertex {}, but there are {}", corners.size() / 3, index,
             vertex_count);
      }
      corners.push_back(static_cast<uint32_t>(index));
    }
    return corners;
  }

  void read_primitive(const nlohmann::json& primitive, const glm::dmat4& matrix) {
    constexpr int list = 4;
    constexpr int strip = 5;
    constexpr int fan = 6;
    const int mode = primitive.value("mode", list);
    const nlohmann::json& attributes = primitive.at("attributes");
    if (mode < list || mode > fan || !attributes.contains("POSITION")) {
      return sink_.findings().summary.count("points_and_lines_skipped");
    }
    if (json_member(primitive, "extensions").contains("KHR_draco_mesh_compression")) {
      fail("its mesh is compressed with Draco, which is not read. Export it without compression.");
    }
    const glm::dvec2 uv_scale = select_material(json_member(primitive, "material"));
    const std::vector<double> xyz = data_.values(attributes.at("POSITION"), 3);
    std::vector<double> uvs;
    if (attributes.contains("TEXCOORD_0")) uvs = data_.values(attributes.at("TEXCOORD_0"), 2);
    const uint32_t first = sink_.release_vertices();
    for (size_t i = 0; i < xyz.size(); i += 3) {
      sink_.vertices().push_back(transformed_point(matrix, {xyz[i], xyz[i + 1], xyz[i + 2]}));
    }

    const std::vector<uint32_t> corners = corners_of(primitive, xyz.size() / 3);
    const auto uv = [&](size_t vertex) {
      return glm::dvec2(uvs[2 * vertex], uvs[2 * vertex + 1]) * uv_scale;
    };
    for (size_t i = 0; i + 2 < corners.size(); i += mode == list ? 3 : 1) {
      glm::uvec3 t(corners[mode == fan ? 0 : i], corners[i + 1], corners[i + 2]);
      if (mode == strip && i % 2 == 1) std::swap(t.x, t.y);
      if (uvs.size() / 2 == xyz.size() / 3) {
        sink_.triangle(t + first, {uv(t.x), uv(t.y), uv(t.z)});
      } else {
        sink_.triangle(t + first);
      }
    }
  }

  MeshSink& sink_;
  GltfData data_;
  std::string& place_;
  MeshPart part_;
  std::set<size_t> visited_;
};

}  // namespace

void read_gltf(MeshInput& input, MeshSink& sink) {
  std::string place;
  try {
    GltfReader(input, sink, place).read();
  } catch (const nlohmann::json::exception& error) {
    fail("{}: {}{}", input.path(), place, json_complaint(error));
  } catch (const Error& error) {
    if (sink.is_receiving()) throw;
    fail("{}: {}{}", input.path(), place, error.what());
  }
}

}  // namespace talus
