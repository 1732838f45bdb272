#pragma once

#include <tiny_gltf.h>

#include <string_view>
#include <vector>

#include "core/fail.h"

namespace talus {

/// What tinygltf gives for a reference that the file leaves out.
inline constexpr int gltf_absent = -1;
/// What a primitive's KHR_draco_mesh_compression is called in the model. Under its own name, the
/// copy of tinygltf in Draco's library would decode it from buffers that it was not given.
inline constexpr const char* gltf_draco_extension = "draco";

/// The scenes, meshes and materials that a glTF file's JSON describes. Buffers and images say only
/// where their bytes are, and no file is opened. A required extension that would change the ground
/// is refused unless talus obeys it. Errors give no file name.
[[nodiscard]] tinygltf::Model parse_gltf_model(std::string_view json);

/// The item that `index` names in the file's list of `kind`. tinygltf does not check references.
template <class Item>
[[nodiscard]] const Item& gltf_item(const std::vector<Item>& items, const char* kind, int index) {
  if (index < 0 || static_cast<size_t>(index) >= items.size()) {
    fail("it refers to {}[{}], but there are {}", kind, index, items.size());
  }
  return items[index];
}

/// The member `key` of an extension, or a null value.
[[nodiscard]] const tinygltf::Value& gltf_member(const tinygltf::Value& object, const char* key);
/// The whole number `key` of an extension, or 0.
[[nodiscard]] uint32_t gltf_size(const tinygltf::Value& object, const char* key);

}  // namespace talus
