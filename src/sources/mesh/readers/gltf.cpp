#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/gltf_data.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/transforms.h"
#include "sources/mesh/texture_name.h"

namespace talus {
namespace {

glm::dvec3 gltf_vector(std::span<const double> values, double absent) {
  return values.empty() ? glm::dvec3(absent) : glm::make_vec3(values.data());
}

/// Each part may be empty.
glm::dmat4 gltf_matrix(std::span<const double> translation, std::span<const double> r,
                       std::span<const double> scale) {
  const glm::dquat turn = r.empty() ? glm::dquat(1, 0, 0, 0) : glm::dquat(r[3], r[0], r[1], r[2]);
  // Quaternions are written with few digits, and one that is not of unit length would scale.
  return translation_by(gltf_vector(translation, 0)) * glm::mat4_cast(glm::normalize(turn)) *
         scaling_by(gltf_vector(scale, 1));
}

glm::dmat4 gltf_node_matrix(const tinygltf::Node& node) {
  return node.matrix.empty() ? gltf_matrix(node.translation, node.rotation, node.scale)
                             : glm::make_mat4(node.matrix.data());
}

/// The member `key` of one of `extensions`, or a null value.
const tinygltf::Value& gltf_setting(const tinygltf::ExtensionMap& extensions, const char* name,
                                    const char* key) {
  static const tinygltf::Value nothing;
  const auto found = extensions.find(name);
  return found == extensions.end() ? nothing : gltf_member(found->second, key);
}

void declare_gltf_centre(const tinygltf::Model& model, MeshDeclaration& declared) {
  const tinygltf::Value& list = gltf_setting(model.extensions, "CESIUM_RTC", "center");
  if (list.ArrayLen() != 3) return;
  glm::dvec3& centre = declared.centre.emplace();
  for (int i = 0; i < 3; ++i) centre[i] = list.Get(i).GetNumberAsDouble();
  // OpenDroneMap puts its UTM offset here, and leaves z up. As an Earth-centred point, that would
  // be exactly on the equator in the Indian Ocean.
  declared.is_centre_on_map = centre.z == 0 && centre.x > 1e5 && centre.x < 9e5 && centre.y >= 0;
  if (declared.is_centre_on_map) declared.up = UpAxis::z;
}

glm::dvec2 gltf_uv_scale(const tinygltf::TextureInfo& texture) {
  const tinygltf::Value& scale = gltf_setting(texture.extensions, "KHR_texture_transform", "scale");
  if (scale.ArrayLen() < 2) return {1, 1};
  return {scale.Get(0).GetNumberAsDouble(), scale.Get(1).GetNumberAsDouble()};
}

class GltfReader {
 public:
  GltfReader(MeshInput& input, MeshSink& sink, std::string& place)
      : sink_(sink),
        data_(input),
        model_(data_.model()),
        file_name_(file_name_of(input.path())),
        place_(place) {}

  void read() {
    sink_.findings().declared = {
        .format = data_.is_binary() ? "GLB" : "glTF", .unit = 1, .up = UpAxis::y};
    declare_gltf_centre(model_, sink_.findings().declared);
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
    const std::string hidden_outside = part_.hidden_by;
    const tinygltf::Value& visible =
        gltf_setting(node.extensions, "KHR_node_visibility", "visible");
    if (visible.IsBool() && !visible.Get<bool>())
      part_.hidden_by = node.name.empty() ? invisible_name : node.name;

    part_.objects.push_back(node.name);
    if (node.mesh != gltf_absent) {
      const tinygltf::Mesh& mesh = gltf_item(model_.meshes, "meshes", node.mesh);
      part_.objects.push_back(mesh.name);
      sink_.add_origin(origin);
      const std::vector<glm::dmat4> copies = copies_of(node, matrix);
      for (const tinygltf::Primitive& primitive : mesh.primitives)
        read_primitive(primitive, copies);
      part_.objects.pop_back();
    }
    for (const int child : node.children) read_node(child, matrix, origin);
    part_.objects.pop_back();
    part_.hidden_by = hidden_outside;
  }

  /// The matrix of each of a node's instances, or else its own.
  std::vector<glm::dmat4> copies_of(const tinygltf::Node& node, const glm::dmat4& matrix) {
    const tinygltf::Value& lists =
        gltf_setting(node.extensions, "EXT_mesh_gpu_instancing", "attributes");
    std::optional<size_t> count;
    const auto list = [&](const char* name, size_t width) {
      if (!lists.Has(name)) return std::vector<double>();
      std::vector<double> values = data_.values(static_cast<int>(gltf_size(lists, name)), width);
      if (count && *count * width != values.size())
        fail("its instances have lists of different lengths");
      count = values.size() / width;
      return values;
    };
    const std::vector<double> translations = list("TRANSLATION", 3);
    const std::vector<double> rotations = list("ROTATION", 4);
    const std::vector<double> scales = list("SCALE", 3);
    if (!count) return {matrix};
    std::vector<glm::dmat4> copies;
    for (size_t i = 0; i < *count; ++i) {
      const auto item = [i](std::span<const double> values, size_t width) {
        return values.empty() ? values : values.subspan(i * width, width);
      };
      copies.push_back(matrix *
                       gltf_matrix(item(translations, 3), item(rotations, 4), item(scales, 3)));
    }
    return copies;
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
    const tinygltf::Image& picture = gltf_item(model_.images, "images", image);
    if (picture.bufferView == gltf_absent && !picture.uri.starts_with("data:"))
      return percent_decoded(picture.uri);
    return TextureName{file_name_, image}.text();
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

  void read_primitive(const tinygltf::Primitive& primitive, std::span<const glm::dmat4> copies) {
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN ||
        !primitive.attributes.contains("POSITION")) {
      return sink_.findings().summary.count("points_and_lines_skipped");
    }
    const GltfSurface surface = data_.surface(primitive);
    const glm::dvec2 uv_scale = select_material(primitive.material);
    if (copies.size() > 1) {
      const size_t size = std::max(surface.corners.size(), surface.xyz.size()) / 3;
      repeated_faces_ += static_cast<double>(copies.size()) * static_cast<double>(size);
    }
    if (repeated_faces_ > max_repeated_faces)
      fail("its instances expand to more than {:.0f} faces or vertices", max_repeated_faces);
    for (const glm::dmat4& matrix : copies) emit(surface, matrix, uv_scale);
  }

  void emit(const GltfSurface& surface, const glm::dmat4& matrix, const glm::dvec2& uv_scale) {
    sink_.placed_by(matrix);
    const uint32_t first = sink_.release_vertices();
    for (size_t i = 0; i < surface.xyz.size(); i += 3)
      sink_.vertices().push_back(transformed_point(matrix, glm::make_vec3(&surface.xyz[i])));
    const auto uv = [&](size_t vertex) {
      return glm::make_vec2(&surface.uvs[2 * vertex]) * uv_scale;
    };
    for (size_t i = 0; i < surface.corners.size(); i += 3) {
      const glm::uvec3 t = glm::make_vec3(&surface.corners[i]);
      if (surface.uvs.empty()) {
        sink_.triangle(t + first);
      } else {
        sink_.triangle(t + first, {uv(t.x), uv(t.y), uv(t.z)});
      }
    }
  }

  MeshSink& sink_;
  GltfData data_;
  const tinygltf::Model& model_;
  std::string file_name_;
  std::string& place_;
  MeshPart part_;
  std::set<int> visited_;
  double repeated_faces_ = 0;
};

}  // namespace

void read_gltf(MeshInput& input, MeshSink& sink) {
  std::string place;
  try {
    GltfReader(input, sink, place).read();
  } catch (const Error& error) {
    if (sink.is_receiving() || std::string_view(error.what()).starts_with(input.path() + ": "))
      throw;
    fail("{}: {}{}", input.path(), place, error.what());
  }
}

}  // namespace talus
