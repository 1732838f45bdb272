#include "sources/mesh/readers/gltf_model.h"

#include <algorithm>
#include <initializer_list>

#include "formats/json.h"

namespace talus {
namespace {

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
    for_each_gltf_object(mesh, "primitives", [](nlohmann::json& primitive) {
      settle_gltf_integers(primitive, {"indices", "material", "mode"});
      for (nlohmann::json& index : primitive["attributes"]) {
        index = json_integer<uint32_t>(index, "attributes");
      }
      // Its accessors have no buffer views, and tinygltf would complain only of that.
      if (json_member(primitive, "extensions").contains("KHR_draco_mesh_compression")) {
        fail(
            "its mesh is compressed with Draco, which is not read. Export it without compression.");
      }
    });
  });
  for_each_gltf_object(root, "accessors", [](nlohmann::json& accessor) {
    settle_gltf_integers(accessor, {"bufferView", "byteOffset", "componentType", "count"});
  });
  for_each_gltf_object(root, "bufferViews", [](nlohmann::json& view) {
    settle_gltf_integers(view, {"buffer", "byteOffset", "byteLength", "byteStride"});
  });
}

/// The JSON that bears on the ground, so that a fault in an animation or a light stops nothing.
std::string gltf_ground_text(nlohmann::json root) {
  settle_gltf_types(root);
  for_each_gltf_object(root, "materials", [](nlohmann::json& material) {
    material = {{"name", json_member(material, "name")},
                {"pbrMetallicRoughness", json_member(material, "pbrMetallicRoughness")}};
  });
  for_each_gltf_object(root, "accessors", [](nlohmann::json& accessor) {
    accessor.erase("min");
    accessor.erase("max");
  });
  nlohmann::json ground = nlohmann::json::object();
  for (const char* key : {"scene", "scenes", "nodes", "meshes", "accessors", "bufferViews",
                          "materials", "textures"}) {
    ground[key] = std::move(root[key]);
  }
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

}  // namespace

tinygltf::Model parse_gltf_model(std::string_view json) try {
  nlohmann::json root = parse_json(json, "its JSON", 200);
  if (!json_member(root, "asset").is_object()) fail("it has no \"asset\", so it is not glTF");
  if (root.at("asset").value("version", "2").starts_with('1')) {
    fail("it is glTF 1, and only version 2 is read");
  }
  // tinygltf is not shown these. It would copy every buffer into memory and load every image, and
  // it refuses the empty buffer that a meshopt-compressed file declares.
  auto buffers = take_gltf_uris<tinygltf::Buffer>(root, "buffers");
  auto images = take_gltf_uris<tinygltf::Image>(root, "images");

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
  return model;
} catch (const nlohmann::json::exception& error) {
  fail("{}", json_complaint(error));
}

const tinygltf::Value& gltf_member(const tinygltf::Value& object, const char* key) {
  static const tinygltf::Value nothing;
  return object.Has(key) ? object.Get(key) : nothing;
}

}  // namespace talus
