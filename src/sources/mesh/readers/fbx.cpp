// Written by hand: Assimp rounds positions to floats, and Debian 12 has no other FBX library.

#include <algorithm>
#include <glm/matrix.hpp>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/fbx_tree.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/transforms.h"

namespace talus {
namespace {

/// A setting's first three numbers.
glm::dvec3 fbx_setting(const FbxNode& owner, std::string_view name, double absent = 0) {
  for (const FbxNode& entry : owner.child("Properties70").children) {
    if (entry.value(0).text == name)
      return {entry.value(4).real, entry.value(5).real, entry.value(6).real};
  }
  return glm::dvec3(absent);
}

/// Binary files write "Name\0\1Model", and text files "Model::Name".
std::string fbx_name(const FbxNode& object) {
  const std::string& text = object.value(1).text;
  if (const size_t end = text.find('\0'); end != std::string::npos) return text.substr(0, end);
  const size_t mark = text.find("::");
  return mark == std::string::npos ? text : text.substr(mark + 2);
}

glm::dmat4 fbx_rotation(const glm::dvec3& degrees, double order = 0) {
  constexpr std::array<std::array<int, 3>, 6> orders{
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  glm::dmat4 matrix(1);
  for (const int axis : orders[order >= 0 && order < 6 ? static_cast<size_t>(order) : 0]) {
    matrix = rotation_about(axis, degrees[axis]) * matrix;
  }
  return matrix;
}

glm::dmat4 fbx_local_matrix(const FbxNode& model) {
  const auto setting = [&model](std::string_view name) { return fbx_setting(model, name); };
  const auto about = [](const glm::dvec3& pivot, const glm::dmat4& matrix) {
    return translation_by(pivot) * matrix * translation_by(-pivot);
  };
  const glm::dmat4 rotation = fbx_rotation(setting("PreRotation")) *
                              fbx_rotation(setting("Lcl Rotation"), setting("RotationOrder").x) *
                              glm::transpose(fbx_rotation(setting("PostRotation")));
  return translation_by(setting("Lcl Translation") + setting("RotationOffset")) *
         about(setting("RotationPivot"), rotation) * translation_by(setting("ScalingOffset")) *
         about(setting("ScalingPivot"), scaling_by(fbx_setting(model, "Lcl Scaling", 1)));
}

/// What applies to a model's own mesh, and not to its children.
glm::dmat4 fbx_geometric_matrix(const FbxNode& model) {
  return translation_by(fbx_setting(model, "GeometricTranslation")) *
         fbx_rotation(fbx_setting(model, "GeometricRotation")) *
         scaling_by(fbx_setting(model, "GeometricScaling", 1));
}

/// The first set of texture coordinates of a geometry.
class FbxUvs {
 public:
  explicit FbxUvs(const FbxNode& layer)
      : values_(layer.child("UV").array),
        indices_(layer.child("UVIndex").array),
        by_corner_(layer.child("MappingInformationType").value(0).text == "ByPolygonVertex") {}

  [[nodiscard]] std::optional<glm::dvec2> at(size_t corner, size_t vertex) const {
    size_t index = by_corner_ ? corner : vertex;
    if (!indices_.empty()) {
      if (index >= indices_.size() || !(indices_[index] >= 0 && indices_[index] < 0x1p32))
        return std::nullopt;
      index = static_cast<size_t>(indices_[index]);
    }
    if (2 * index + 1 >= values_.size()) return std::nullopt;
    return glm::dvec2(values_[2 * index], values_[2 * index + 1]);
  }

 private:
  const std::vector<double>& values_;
  const std::vector<double>& indices_;
  bool by_corner_;
};

class FbxReader {
 public:
  FbxReader(MeshInput& input, MeshSink& sink)
      : input_(input), path_(input.path()), sink_(sink), root_(parse_fbx(input)) {
    sink.findings().declared.format = is_binary_fbx(input) ? "FBX, binary" : "FBX, text";
  }

  void read() {
    const int64_t version = root_.child("FBXHeaderExtension").child("FBXVersion").value(0).whole;
    if (version > 0 && version < 7000) {
      fail("{}: it is FBX {}, from before 2011. Save it as a newer FBX.", path_, version);
    }
    if (root_.child("Connections").name.empty()) {
      fail("{}: it has no \"Connections\". The file is cut short, or is not FBX.", path_);
    }
    std::map<int64_t, const FbxNode*> objects;
    for (const FbxNode& object : root_.child("Objects").children)
      objects[object.value(0).whole] = &object;
    for (const FbxNode& link : root_.child("Connections").children) {
      const auto found = objects.find(link.value(1).whole);
      const std::string& role = link.value(3).text;
      if (found == objects.end() || !(role.empty() || role == "DiffuseColor")) continue;
      attached_[link.value(2).whole].push_back(found->second);
    }
    const glm::dmat4 axes = declare_axes(root_.child("GlobalSettings"));
    for (const FbxNode* model : attached_to(0, "Model")) read_model(*model, axes, glm::dvec3(0));
  }

 private:
  [[nodiscard]] std::string readable(const std::string& text) const {
    return is_binary_fbx(input_) ? input_.decoded_name(text) : text;
  }

  /// Returns the matrix from the file's axes to ordinary y-up or z-up ones.
  glm::dmat4 declare_axes(const FbxNode& settings) {
    const auto direction = [&](const std::string& name, double absent) {
      const double axis = fbx_setting(settings, name, absent).x;
      glm::dvec4 result(0);
      result[axis == 0   ? 0
             : axis == 1 ? 1
                         : 2] = fbx_setting(settings, name + "Sign", 1).x < 0 ? -1 : 1;
      return result;
    };
    const glm::dvec4 east = direction("CoordAxis", 0);
    const glm::dvec4 up = direction("UpAxis", 1);
    const glm::dvec4 south = direction("FrontAxis", 2);
    MeshDeclaration& declared = sink_.findings().declared;
    declared.up = up.y != 0 ? UpAxis::y : UpAxis::z;
    declared.unit = fbx_setting(settings, "UnitScaleFactor", 1).x / 100;
    if (!(*declared.unit > 0 && *declared.unit < 1e6)) declared.unit.reset();
    const glm::dvec4 last(0, 0, 0, 1);
    const glm::dmat4 rows =
        up.y != 0 ? glm::dmat4(east, up, south, last) : glm::dmat4(east, -south, up, last);
    return glm::determinant(rows) == 0 || sink_.options().up ? glm::dmat4(1) : glm::transpose(rows);
  }

  std::vector<const FbxNode*> attached_to(int64_t id, std::string_view kind) {
    std::vector<const FbxNode*> found = attached_[id];
    std::erase_if(found, [kind](const FbxNode* object) { return object->name != kind; });
    return found;
  }

  void read_model(const FbxNode& model, const glm::dmat4& parent, glm::dvec3 origin) {
    if (!visited_.insert(&model).second || part_.objects.size() >= max_mesh_nesting) {
      fail("{}: model {} has two parents, or nests more than {} deep", path_,
           json_quoted(readable(fbx_name(model))), max_mesh_nesting);
    }
    const int64_t id = model.value(0).whole;
    const glm::dmat4 matrix = parent * fbx_local_matrix(model);
    if (origin == glm::dvec3(0)) origin = matrix[3];
    const std::string name = readable(fbx_name(model));
    const std::string hidden_outside = part_.hidden_by;
    if (fbx_setting(model, "Visibility Inheritance", 1).x == 0) part_.hidden_by.clear();
    if (fbx_setting(model, "Visibility", 1).x == 0 || fbx_setting(model, "Show", 1).x == 0)
      part_.hidden_by = name.empty() ? invisible_name : name;
    part_.objects.push_back(name);
    for (const FbxNode* geometry : attached_to(id, "Geometry")) {
      if (geometry->value(2).text != "Mesh") continue;
      sink_.add_origin(origin);
      read_geometry(*geometry, matrix * fbx_geometric_matrix(model), material_names(id));
    }
    for (const FbxNode* child : attached_to(id, "Model")) read_model(*child, matrix, origin);
    part_.objects.pop_back();
    part_.hidden_by = hidden_outside;
  }

  std::vector<std::string> material_names(int64_t model) {
    std::vector<std::string> names;
    for (const FbxNode* object : attached_to(model, "Material")) {
      Material material{.colour = fbx_setting(*object, "DiffuseColor", 0.8)};
      for (const FbxNode* texture : attached_to(object->value(0).whole, "Texture")) {
        material.texture = readable(texture->child("RelativeFilename").value(0).text);
        std::ranges::replace(material.texture, '\\', '/');
      }
      sink_.findings().materials.try_emplace(names.emplace_back(readable(fbx_name(*object))),
                                             material);
    }
    return names;
  }

  void select_material(double number, const std::vector<std::string>& names) {
    const bool is_known = number >= 0 && number < static_cast<double>(names.size());
    part_.material = is_known ? names[static_cast<size_t>(number)] : "";
    sink_.select(part_);
  }

  void read_geometry(const FbxNode& geometry, const glm::dmat4& matrix,
                     const std::vector<std::string>& materials) {
    const std::vector<double>& xyz = geometry.child("Vertices").array;
    const size_t vertex_count = xyz.size() / 3;
    sink_.placed_by(matrix);
    const uint32_t first = sink_.release_vertices();
    for (size_t i = 0; i < 3 * vertex_count; i += 3) {
      sink_.vertices().push_back(transformed_point(matrix, {xyz[i], xyz[i + 1], xyz[i + 2]}));
    }
    const std::vector<double>& numbers =
        geometry.child("LayerElementMaterial").child("Materials").array;
    const std::vector<double>& indices = geometry.child("PolygonVertexIndex").array;
    const FbxUvs uvs(geometry.child("LayerElementUV"));
    select_material(numbers.empty() ? 0 : numbers[0], materials);

    std::vector<uint32_t> corners;
    std::vector<glm::dvec2> corner_uvs;
    size_t face = 0;
    for (size_t i = 0; i < indices.size(); ++i) {
      // A face's last corner is stored with its bits inverted.
      const double index = indices[i] < 0 ? -indices[i] - 1 : indices[i];
      if (!(index >= 0 && index < static_cast<double>(vertex_count))) {
        fail("{}: model {}: face {} uses vertex {}, but there are {}", path_,
             json_quoted(part_.objects.back()), face, index, vertex_count);
      }
      corners.push_back(first + static_cast<uint32_t>(index));
      if (const auto uv = uvs.at(i, static_cast<size_t>(index))) corner_uvs.push_back(*uv);
      if (indices[i] >= 0) continue;
      if (face > 0 && face < numbers.size() && numbers[face] != numbers[face - 1])
        select_material(numbers[face], materials);
      if (corner_uvs.size() != corners.size()) corner_uvs.clear();
      sink_.polygon(corners, corner_uvs);
      corners.clear();
      corner_uvs.clear();
      ++face;
    }
  }

  const MeshInput& input_;
  std::string path_;
  MeshSink& sink_;
  FbxNode root_;
  std::map<int64_t, std::vector<const FbxNode*>> attached_;
  std::set<const FbxNode*> visited_;
  MeshPart part_;
};

}  // namespace

void read_fbx(MeshInput& input, MeshSink& sink) { FbxReader(input, sink).read(); }

}  // namespace talus
