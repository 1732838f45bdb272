#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numeric>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/gltf_data.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

/// What tinygltf gives for a reference that the file leaves out.
constexpr int gltf_absent = -1;

glm::dvec3 gltf_vector(const std::vector<double>& values, double absent) {
  return values.empty() ? glm::dvec3(absent) : glm::make_vec3(values.data());
}

glm::dmat4 gltf_node_matrix(const tinygltf::Node& node) {
  if (!node.matrix.empty()) return glm::make_mat4(node.matrix.data());
  const std::vector<double>& r = node.rotation;
  const glm::dquat turn = r.empty() ? glm::dquat(1, 0, 0, 0) : glm::dquat(r[3], r[0], r[1], r[2]);
  // Quaternions are written with few digits, and one that is not of unit length would scale.
  return translation_by(gltf_vector(node.translation, 0)) * glm::mat4_cast(glm::normalize(turn)) *
         scaling_by(gltf_vector(node.scale, 1));
}

glm::dvec2 gltf_uv_scale(const tinygltf::TextureInfo& texture) {
  const auto transform = texture.extensions.find("KHR_texture_transform");
  if (transform == texture.extensions.end()) return {1, 1};
  const tinygltf::Value& scale = gltf_member(transform->second, "scale");
  if (scale.ArrayLen() < 2) return {1, 1};
  return {scale.Get(0).GetNumberAsDouble(), scale.Get(1).GetNumberAsDouble()};
}

class GltfReader {
 public:
  GltfReader(MeshInput& input, MeshSink& sink, std::string& place)
      : sink_(sink), data_(input), model_(data_.model()), place_(place) {}

  void read() {
    sink_.findings().declared = {
        .format = data_.is_binary() ? "GLB" : "glTF", .unit = 1, .up = UpAxis::y};
    for (const int node : root_nodes()) read_node(node, glm::dmat4(1), glm::dvec3(0));
  }

 private:
  [[nodiscard]] std::vector<int> root_nodes() const {
    if (!model_.scenes.empty()) {
      const int scene = model_.defaultScene == gltf_absent ? 0 : model_.defaultScene;
      return gltf_item(model_.scenes, "scenes", scene).nodes;
    }
    std::set<int> roots;
    for (int i = 0; std::cmp_less(i, model_.nodes.size()); ++i) roots.insert(i);
    for (const tinygltf::Node& node : model_.nodes) {
      for (const int child : node.children) roots.erase(child);
    }
    return {roots.begin(), roots.end()};
  }

  void read_node(int index, const glm::dmat4& parent, glm::dvec3 origin) {
    place_ = fmt::format("node {}: ", index);
    const tinygltf::Node& node = gltf_item(model_.nodes, "nodes", index);
    if (!visited_.insert(index).second) fail("it is its own ancestor, or has two parents");
    if (part_.objects.size() >= max_mesh_nesting)
      fail("nodes nest more than {} deep", max_mesh_nesting);
    const glm::dmat4 matrix = parent * gltf_node_matrix(node);
    if (origin == glm::dvec3(0)) origin = matrix[3];
    if (node.extensions.contains("EXT_mesh_gpu_instancing")) {
      sink_.findings().summary.count("instanced_objects_skipped");
      return;
    }

    part_.objects.push_back(node.name);
    if (node.mesh != gltf_absent) {
      const tinygltf::Mesh& mesh = gltf_item(model_.meshes, "meshes", node.mesh);
      part_.objects.push_back(mesh.name);
      sink_.add_origin(origin);
      for (const tinygltf::Primitive& primitive : mesh.primitives)
        read_primitive(primitive, matrix);
      part_.objects.pop_back();
    }
    for (const int child : node.children) read_node(child, matrix, origin);
    part_.objects.pop_back();
  }

  [[nodiscard]] std::string texture_file(int index) const {
    if (index == gltf_absent) return "";
    const tinygltf::Texture& texture = gltf_item(model_.textures, "textures", index);
    int image = texture.source;
    // WebP and KTX images are named in an extension.
    for (const auto& [name, extension] : texture.extensions) {
      const tinygltf::Value& source = gltf_member(extension, "source");
      if (image == gltf_absent && source.IsInt()) image = source.Get<int>();
    }
    if (image == gltf_absent) return "";
    const std::string& uri = gltf_item(model_.images, "images", image).uri;
    return uri.starts_with("data:") ? "" : percent_decoded(uri);
  }

  /// Returns the scale of its texture coordinates.
  glm::dvec2 select_material(int index) {
    part_.material.clear();
    glm::dvec2 uv_scale(1);
    if (index != gltf_absent) {
      const tinygltf::Material& material = gltf_item(model_.materials, "materials", index);
      const tinygltf::PbrMetallicRoughness& look = material.pbrMetallicRoughness;
      part_.material = material.name.empty() ? fmt::format("material_{}", index) : material.name;
      sink_.findings().materials.try_emplace(
          part_.material, Material{.texture = texture_file(look.baseColorTexture.index),
                                   .colour = gltf_vector(look.baseColorFactor, 1)});
      uv_scale = gltf_uv_scale(look.baseColorTexture);
    }
    sink_.select(part_);
    return uv_scale;
  }

  std::vector<uint32_t> corners_of(const tinygltf::Primitive& primitive, size_t vertex_count) {
    std::vector<uint32_t> corners;
    if (primitive.indices == gltf_absent) {
      corners.resize(vertex_count);
      std::iota(corners.begin(), corners.end(), 0);
      return corners;
    }
    for (const double index : data_.values(primitive.indices, 1)) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count))) {
        fail("triangle {} uses vertex {}, but there are {}", corners.size() / 3, index,
             vertex_count);
      }
      corners.push_back(static_cast<uint32_t>(index));
    }
    return corners;
  }

  void read_primitive(const tinygltf::Primitive& primitive, const glm::dmat4& matrix) {
    constexpr int list = TINYGLTF_MODE_TRIANGLES;
    constexpr int strip = TINYGLTF_MODE_TRIANGLE_STRIP;
    constexpr int fan = TINYGLTF_MODE_TRIANGLE_FAN;
    const int mode = primitive.mode;
    const std::map<std::string, int>& attributes = primitive.attributes;
    const bool has_triangles = mode >= list && mode <= fan;
    if (has_triangles && primitive.extras.Has(gltf_draco_mark))
      fail("its mesh is compressed with Draco, which is not read. Export it without compression.");
    if (!has_triangles || !attributes.contains("POSITION")) {
      return sink_.findings().summary.count("points_and_lines_skipped");
    }
    const glm::dvec2 uv_scale = select_material(primitive.material);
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
  const tinygltf::Model& model_;
  std::string& place_;
  MeshPart part_;
  std::set<int> visited_;
};

}  // namespace

void read_gltf(MeshInput& input, MeshSink& sink) {
  std::string place;
  try {
    GltfReader(input, sink, place).read();
  } catch (const Error& error) {
    if (sink.is_receiving()) throw;
    fail("{}: {}{}", input.path(), place, error.what());
  }
}

}  // namespace talus
