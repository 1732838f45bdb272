#pragma once

#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <vector>

#include "sources/mesh/mesh_input.h"

namespace talus {

/// A glTF or GLB file's JSON, and the arrays that it points to. Errors give no file name.
class GltfData {
 public:
  explicit GltfData(MeshInput& input);

  [[nodiscard]] const nlohmann::json& root() const { return root_; }
  [[nodiscard]] bool is_binary() const { return is_binary_; }
  /// The item that `index` names in the top-level array `kind`.
  [[nodiscard]] const nlohmann::json& item(const char* kind, const nlohmann::json& index) const;
  /// An accessor's values, `width` for each element.
  [[nodiscard]] std::vector<double> values(const nlohmann::json& accessor_index, size_t width);

 private:
  ByteView buffer(const nlohmann::json& index);
  ByteView view(const nlohmann::json& index);
  ByteView slice(const nlohmann::json& range);
  std::vector<double> elements(const nlohmann::json& where, int type, uint64_t count, size_t width);

  MeshInput& input_;
  nlohmann::json root_;
  bool is_binary_ = false;
  ByteView chunk_;
  std::map<size_t, std::unique_ptr<MeshInput>> files_;
  std::map<size_t, Bytes> inline_buffers_;
  Bytes unpacked_;
};

/// The member `key`, or null. It copies nothing, so nesting costs no stack.
[[nodiscard]] inline const nlohmann::json& json_member(const nlohmann::json& object,
                                                       const char* key) {
  static const nlohmann::json nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

/// What nlohmann's exception says, without its code.
[[nodiscard]] inline std::string json_complaint(const nlohmann::json::exception& error) {
  const std::string text = error.what();
  return text.substr(text.find(']') + 2, 200);
}

}  // namespace talus
