#include "sources/mesh/readers/gltf_model.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "core/text.h"
#include "formats/json.h"
#include "sources/mesh/readers/json_source.h"

namespace talus {
namespace {

constexpr auto obeyed_gltf_extensions = std::to_array<std::string_view>(
    {"CESIUM_RTC", "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "KHR_accessor_float64",
     "KHR_draco_mesh_compression", "KHR_mesh_quantization", "KHR_meshopt_compression",
     "KHR_node_visibility"});

/// Extensions with one of these in their names are about looks, sound, behaviour or metadata, and
/// leave the triangles as they are.
constexpr auto harmless_gltf_extensions =
    std::to_array<std::string_view>({"_materials_",
                                     "_texture_",
                                     "_lights_",
                                     "_technique",
                                     "_audio",
                                     "_animation_",
                                     "_physics_",
                                     "_metadata",
                                     "CESIUM_primitive_outline",
                                     "EXT_instance_features",
                                     "EXT_mesh_features",
                                     "EXT_mesh_manifold",
                                     "KHR_blend",
                                     "KHR_gaussian_splatting",
                                     "KHR_implicit_shapes",
                                     "KHR_interactivity",
                                     "KHR_node_hoverability",
                                     "KHR_node_selectability",
                                     "KHR_xmp",
                                     "MSFT_lod",
                                     "MSFT_packing_"});

void check_required_gltf_extensions(const nlohmann::json& root) {
  for (const nlohmann::json& required : json_member(root, "extensionsRequired")) {
    const auto name = required.get<std::string>();
    const auto is_in_name = [&name](std::string_view part) {
      return name.find(part) != std::string::npos;
    };
    if (std::ranges::count(obeyed_gltf_extensions, name) == 0 &&
        std::ranges::none_of(harmless_gltf_extensions, is_in_name)) {
      fail("it requires the extension {}, which talus does not read. Export it without that.",
           quoted_excerpt(name));
    }
  }
}

/// Calls `visit` on each object in the list `key`, if there is such a list.
template <class Visit>
void for_each_gltf_object(nlohmann::json& owner, const char* key, Visit visit) {
  const auto list = owner.find(key);
  if (list == owner.end()) return;
  if (!list->is_array()) fail("\"{}\" is not a list", key);
  for (nlohmann::json& item : *list) {
    if (!item.is_object()) fail("\"{}\" has an item that is not an object", key);
    visit(item);
  }
}

/// glTF lets a whole number be written as 4.0, which tinygltf does not take for one.
void settle_gltf_integers(nlohmann::json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    const auto member = object.find(key);
    if (member == object.end() || member->is_null()) continue;
    // Sizes have 64 bits in tinygltf, and everything else has 32.
    *member = std::string_view(key).starts_with("byte") ? json_integer<uint64_t>(*member, key)
                                                        : json_integer<uint32_t>(*member, key);
  }
}

void settle_gltf_references(nlohmann::json& object, const char* key) {
  const auto list = object.find(key);
  if (list == object.end() || list->is_null()) return;
  if (!list->is_array()) fail("\"{}\" is not a list", key);
  for (nlohmann::json& index : *list) index = json_integer<uint32_t>(index, key);
}

void check_gltf_numbers(const nlohmann::json& object, const char* key, size_t count) {
  const nlohmann::json& list = json_member(object, key);
  const auto is_number = [](const nlohmann::json& value) { return value.is_number(); };
  if (list.is_null()) return;
  if (!list.is_array() || list.size() != count ||
      !std::all_of(list.begin(), list.end(), is_number)) {
    fail("\"{}\" is not a list of {} numbers", key, count);
  }
}

/// The members of `object` with these keys, but for any that are null.
nlohmann::json gltf_members(const nlohmann::json& object, std::initializer_list<const char*> keys) {
  nlohmann::json members = nlohmann::json::object();
  for (const char* key : keys) {
    if (const nlohmann::json& member = json_member(object, key); !member.is_null())
      members[key] = member;
  }
  return members;
}

void settle_gltf_primitive(nlohmann::json& primitive) {
  nlohmann::json draco =
      json_member(json_member(primitive, "extensions"), "KHR_draco_mesh_compression");
  primitive = gltf_members(primitive, {"attributes", "indices", "material", "mode"});
  if (!draco.is_null()) primitive["extensions"][gltf_draco_extension] = std::move(draco);
  settle_gltf_integers(primitive, {"indices", "material", "mode"});
  if (const auto attributes = primitive.find("attributes");
      attributes != primitive.end() && attributes->is_object()) {
    *attributes = gltf_members(*attributes, {"POSITION", "TEXCOORD_0"});
    settle_gltf_integers(*attributes, {"POSITION", "TEXCOORD_0"});
  }
}

void settle_gltf_accessor(nlohmann::json& accessor) {
  const auto settle = [](nlohmann::json& object) {
    settle_gltf_integers(object, {"bufferView", "byteOffset", "componentType", "count"});
  };
  settle(accessor);
  const auto sparse = accessor.find("sparse");
  if (sparse == accessor.end()) return;
  settle(*sparse);
  for (nlohmann::json& part : *sparse) settle(part);
}

/// Keeps a material's name, and its base colour and texture where they are well formed.
void settle_gltf_material(nlohmann::json& material) {
  nlohmann::json surface = gltf_members(json_member(material, "pbrMetallicRoughness"),
                                        {"baseColorFactor", "baseColorTexture"});
  if (nlohmann::json& colour = surface["baseColorFactor"]; colour.size() == 3) colour.push_back(1);
  if (surface["baseColorFactor"].size() != 4) surface.erase("baseColorFactor");
  settle_gltf_integers(surface["baseColorTexture"], {"index"});
  if (json_member(surface["baseColorTexture"], "index").is_null())
    surface.erase("baseColorTexture");
  material = {{"name", json_member(material, "name")},
              {"pbrMetallicRoughness", std::move(surface)}};
}

/// tinygltf takes an optional member of the wrong type to be absent, which would lose or misplace
/// faces without a word.
void settle_gltf_types(nlohmann::json& root) {
  settle_gltf_integers(root, {"scene"});
  for_each_gltf_object(root, "scenes",
                       [](nlohmann::json& scene) { settle_gltf_references(scene, "nodes"); });
  for_each_gltf_object(root, "nodes", [](nlohmann::json& node) {
    settle_gltf_integers(node, {"mesh"});
    settle_gltf_references(node, "children");
    check_gltf_numbers(node, "matrix", 16);
    check_gltf_numbers(node, "translation", 3);
    check_gltf_numbers(node, "rotation", 4);
    check_gltf_numbers(node, "scale", 3);
  });
  for_each_gltf_object(root, "meshes", [](nlohmann::json& mesh) {
    for_each_gltf_object(mesh, "primitives", settle_gltf_primitive);
  });
  for_each_gltf_object(root, "materials", settle_gltf_material);
  for_each_gltf_object(root, "textures",
                       [](nlohmann::json& texture) { settle_gltf_integers(texture, {"source"}); });
  for_each_gltf_object(root, "accessors", settle_gltf_accessor);
  for_each_gltf_object(root, "bufferViews", [](nlohmann::json& view) {
    settle_gltf_integers(view, {"buffer", "byteOffset", "byteLength"});
  });
}

/// The JSON that bears on the ground, so that a fault in an animation or a light stops nothing.
std::string gltf_ground_text(nlohmann::json root) {
  settle_gltf_types(root);
  for_each_gltf_object(root, "accessors", [](nlohmann::json& accessor) {
    accessor.erase("min");
    accessor.erase("max");
  });
  nlohmann::json ground = nlohmann::json::object();
  for (const char* key : {"scene", "scenes", "nodes", "meshes", "accessors", "bufferViews",
                          "materials", "textures"}) {
    ground[key] = std::move(root[key]);
  }
  ground["extensions"] = gltf_members(json_member(root, "extensions"), {"CESIUM_RTC"});
  check_gltf_numbers(json_member(ground["extensions"], "CESIUM_RTC"), "center", 3);
  return json_text(ground);
}

template <class Item>
std::vector<Item> take_gltf_uris(nlohmann::json& root, const char* key) {
  std::vector<Item> items;
  for_each_gltf_object(root, key, [&items](nlohmann::json& object) {
    Item& item = items.emplace_back();
    nlohmann::json& uri = object["uri"];
    if (!uri.is_null()) item.uri = std::move(uri.get_ref<std::string&>());
  });
  return items;
}

std::vector<uint32_t> take_gltf_strides(nlohmann::json& root) {
  std::vector<uint32_t> strides;
  for_each_gltf_object(root, "bufferViews", [&strides](nlohmann::json& view) {
    const nlohmann::json& stride = json_member(view, "byteStride");
    strides.push_back(stride.is_null() ? 0 : json_integer<uint32_t>(stride, "byteStride"));
    view.erase("byteStride");
  });
  return strides;
}

/// Points the accessors that have no buffer view at a new last one, and lists them.
std::vector<size_t> lend_gltf_view(nlohmann::json& root) {
  std::vector<size_t> borrowers;
  nlohmann::json& views = root["bufferViews"];
  size_t index = 0;
  for_each_gltf_object(root, "accessors", [&](nlohmann::json& accessor) {
    if (json_member(accessor, "bufferView").is_null()) {
      accessor["bufferView"] = views.size();
      borrowers.push_back(index);
    }
    ++index;
  });
  views.push_back({{"buffer", 0}, {"byteLength", 1}});
  return borrowers;
}

template <class Item>
void restore_gltf_text(std::vector<Item>& items, std::string Item::* text,
                       const JsonSource& source) {
  for (Item& item : items) item.*text = source.name(std::move(item.*text));
}

}  // namespace

tinygltf::Model parse_gltf_model(std::string_view json) try {
  const JsonSource source(json);
  nlohmann::json root = parse_json(source.text(), "its JSON", 200);
  if (!json_member(root, "asset").is_object()) fail("it has no \"asset\", so it is not glTF");
  if (root.at("asset").value("version", "2").starts_with('1')) {
    fail("it is glTF 1, and only version 2 is read");
  }
  check_required_gltf_extensions(root);
  // tinygltf is not shown these. It would copy every buffer into memory and load every image, and
  // it refuses the empty buffer that a meshopt-compressed file declares.
  auto buffers = take_gltf_uris<tinygltf::Buffer>(root, "buffers");
  auto images = take_gltf_uris<tinygltf::Image>(root, "images");
  for (size_t i = 0; i < images.size(); ++i) {
    const nlohmann::json& view = json_member(root["images"][i], "bufferView");
    images[i].bufferView = json_integer_if<int>(view).value_or(gltf_absent);
  }
  // It also refuses a stride that is no multiple of 4, which exporters write for 16-bit indices.
  const std::vector<uint32_t> strides = take_gltf_strides(root);
  // And indices with no buffer view, which sparse and Draco accessors may lack.
  const std::vector<size_t> without_view = lend_gltf_view(root);

  const std::string text = gltf_ground_text(std::move(root));
  if (!std::in_range<unsigned>(text.size())) fail("its JSON is longer than 4 GiB");
  tinygltf::Model model;
  std::string error;
  std::string warning;
  const bool loaded = tinygltf::TinyGLTF().LoadASCIIFromString(
      &model, &error, &warning, text.data(), text.size(), "", tinygltf::NO_REQUIRE);
  // It leaves out a faulty primitive, notes the error, and still reports success.
  if (!loaded || !error.empty()) fail("{:.200}", error.substr(0, error.find('\n')));
  model.buffers = std::move(buffers);
  model.images = std::move(images);
  for (size_t i = 0; i < strides.size(); ++i) model.bufferViews.at(i).byteStride = strides[i];
  model.bufferViews.resize(strides.size());
  for (const size_t i : without_view) model.accessors.at(i).bufferView = gltf_absent;
  restore_gltf_text(model.nodes, &tinygltf::Node::name, source);
  restore_gltf_text(model.meshes, &tinygltf::Mesh::name, source);
  restore_gltf_text(model.materials, &tinygltf::Material::name, source);
  restore_gltf_text(model.images, &tinygltf::Image::uri, source);
  return model;
} catch (const nlohmann::json::exception& error) {
  fail("{}", json_complaint(error));
}

uint32_t gltf_size(const tinygltf::Value& object, const char* key) {
  const tinygltf::Value& value = gltf_member(object, key);
  if (value.Type() == tinygltf::NULL_TYPE) return 0;
  if (!value.IsInt()) fail("\"{}\" is not a size", key);
  // tinygltf keeps an extension's whole numbers in 32 bits.
  return static_cast<uint32_t>(value.Get<int>());
}

const tinygltf::Value& gltf_member(const tinygltf::Value& object, const char* key) {
  static const tinygltf::Value nothing;
  return object.Has(key) ? object.Get(key) : nothing;
}

}  // namespace talus
