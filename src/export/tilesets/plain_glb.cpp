#include "export/tilesets/plain_glb.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "export/gltf/glb_format.h"
#include "formats/json.h"
#include "sources/mesh/readers/gltf_meshopt.h"
#include "store/tile_store.h"

namespace talus {
namespace {

using GltfJson = nlohmann::json;

uint64_t size_member(const GltfJson& object, const char* key) {
  return object.contains(key) ? json_integer<uint32_t>(object.at(key), key) : 0;
}

bool lists_extension(const GltfJson& document, const char* name) {
  const GltfJson& used = json_member(document, "extensionsUsed");
  return std::find(used.begin(), used.end(), name) != used.end();
}

void unlist_extension(GltfJson& document, const char* name) {
  for (const char* key : {"extensionsUsed", "extensionsRequired"}) {
    if (!document.contains(key)) continue;
    std::erase(document[key].get_ref<GltfJson::array_t&>(), GltfJson(name));
    if (document[key].empty()) document.erase(key);
  }
}

/// One of glTF's types of 8 and 16 bits.
struct SmallComponent {
  size_t size = 1;
  bool is_signed = false;
  bool is_normalized = false;

  explicit SmallComponent(const GltfJson& accessor)
      : is_normalized(accessor.value("normalized", false)) {
    const uint64_t type = size_member(accessor, "componentType");
    if (type < gltf_byte || type > gltf_unsigned_short)
      fail("a vertex attribute has the component type {}", type);
    size = type <= gltf_unsigned_byte ? 1 : 2;
    is_signed = type % 2 == 0;
  }

  [[nodiscard]] float meaning(double whole) const {
    const double largest = std::exp2(8 * size - (is_signed ? 1 : 0)) - 1;
    return static_cast<float>(is_normalized ? std::max(whole / largest, -1.0) : whole);
  }

  [[nodiscard]] float read(const uint8_t* at) const {
    const int bits = size == 1 ? at[0] : at[0] | at[1] << 8;
    const int sign_bit = is_signed ? 1 << (8 * size - 1) : 0;
    return meaning((bits ^ sign_bit) - sign_bit);
  }
};

/// A document with the bytes of each buffer view apart, so that they can change size.
class UnpackedGlb {
 public:
  UnpackedGlb(GltfJson document, ByteView buffer) : document_(std::move(document)) {
    for (GltfJson& view : document_.at("bufferViews")) {
      views_.push_back(unpacked(view, buffer));
      count_bytes(views_.back().size());
      if (!view.contains("extensions")) continue;
      view["extensions"].erase(meshopt_extension);
      if (view["extensions"].empty()) view.erase("extensions");
    }
    unlist_extension(document_, meshopt_extension);
  }

  void widen_attributes() {
    const std::map<uint64_t, bool> quantized = quantized_accessors();
    std::map<uint64_t, int> uses;
    for (const GltfJson& accessor : json_member(document_, "accessors"))
      ++uses[size_member(accessor, "bufferView")];
    bool is_plain = true;
    for (const auto& [number, is_direction] : quantized) {
      GltfJson& accessor = document_["accessors"][number];
      if (accessor.contains("sparse") || !accessor.contains("bufferView")) {
        is_plain = false;
        continue;
      }
      Bytes floats = widened(accessor, is_direction);
      uint64_t view = size_member(accessor, "bufferView");
      if (uses[view] > 1) {
        view = views_.size();
        views_.emplace_back();
      }
      views_[view] = std::move(floats);
      document_["bufferViews"][view] = {{"target", gltf_array_buffer}};
      accessor["bufferView"] = view;
    }
    if (is_plain) unlist_extension(document_, quantization_extension);
  }

  [[nodiscard]] Bytes finish() {
    // Tables of features may hold 64-bit numbers.
    constexpr size_t alignment = 8;
    ByteWriter buffer;
    for (size_t i = 0; i < views_.size(); ++i) {
      document_["bufferViews"][i].update(
          {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", views_[i].size()}});
      buffer.put_array(views_[i]);
      buffer.pad_to(alignment);
    }
    document_["buffers"] = GltfJson::array({GltfJson::object({{"byteLength", buffer.size()}})});
    ByteWriter file;
    file.put_array(glb_file_head(json_text(document_), buffer.size(), alignment));
    file.put_array(buffer.take());
    return file.take();
  }

 private:
  void count_bytes(uint64_t bytes) {
    if (bytes > bytes_left_) fail("it is over {} MiB when unpacked", max_tile_bytes >> 20);
    bytes_left_ -= bytes;
  }

  [[nodiscard]] Bytes unpacked(const GltfJson& view, ByteView buffer) const {
    const GltfJson& packing = json_member(json_member(view, "extensions"), meshopt_extension);
    const GltfJson& place = packing.is_null() ? view : packing;
    if (size_member(place, "buffer") != 0) fail("a buffer view lies in a buffer that is absent");
    ByteReader reader(buffer);
    std::ignore = reader.view(size_member(place, "byteOffset"), "the buffer");
    const ByteView bytes = reader.view(size_member(place, "byteLength"), "a buffer view");
    if (packing.is_null()) return {bytes.begin(), bytes.end()};
    const MeshoptView how{size_member(packing, "count"), size_member(packing, "byteStride"),
                          packing.value("mode", ""), packing.value("filter", "")};
    if (how.count * how.stride > bytes_left_) fail("a buffer view is too large to unpack");
    return meshopt_decoded(how, bytes);
  }

  /// Those that core glTF wants as floats, each with whether it must have unit length.
  [[nodiscard]] std::map<uint64_t, bool> quantized_accessors() const {
    std::map<uint64_t, bool> found;
    const auto look_at = [&](const GltfJson& attributes, bool are_absolute) {
      for (const auto& [name, value] : attributes.items()) {
        const bool is_direction = name == "NORMAL" || name == "TANGENT";
        if (!is_direction && name != "POSITION" && !name.starts_with("TEXCOORD_")) continue;
        const uint64_t number = json_integer<uint32_t>(value, name);
        if (size_member(document_.at("accessors").at(number), "componentType") != gltf_float)
          found[number] = is_direction && are_absolute;
      }
    };
    for (const GltfJson& mesh : json_member(document_, "meshes")) {
      for (const GltfJson& primitive : mesh.at("primitives")) {
        look_at(primitive.at("attributes"), true);
        for (const GltfJson& target : json_member(primitive, "targets")) look_at(target, false);
      }
    }
    return found;
  }

  /// The accessor's values as floats, which it then describes.
  [[nodiscard]] Bytes widened(GltfJson& accessor, bool is_direction) {
    const SmallComponent component(accessor);
    const std::string type = accessor.at("type");
    if (type != "VEC2" && type != "VEC3" && type != "VEC4")
      fail("a vertex attribute is not a vector");
    const size_t width = type.back() - '0';
    const uint64_t view = size_member(accessor, "bufferView");
    const uint64_t stride = std::max<uint64_t>(
        size_member(document_.at("bufferViews").at(view), "byteStride"), width * component.size);
    const uint64_t first = size_member(accessor, "byteOffset");
    const uint64_t count = size_member(accessor, "count");
    count_bytes(count * width * sizeof(float));
    if (count == 0 || first + (count - 1) * stride + width * component.size > views_[view].size())
      fail("an accessor reaches past its buffer view");

    ByteWriter floats;
    for (uint64_t i = 0; i < count; ++i) {
      std::array<float, 4> value{};
      for (size_t part = 0; part < width; ++part)
        value[part] = component.read(&views_[view][first + i * stride + part * component.size]);
      const float length = is_direction ? std::hypot(value[0], value[1], value[2]) : 0;
      for (size_t part = 0; part < 3 && length > 0; ++part) value[part] /= length;
      floats.put_array(std::span(value).first(width));
    }
    for (const char* limit : {"min", "max"}) {
      if (is_direction) accessor.erase(limit);
      if (!accessor.contains(limit)) continue;
      for (GltfJson& number : accessor[limit]) number = component.meaning(number.get<double>());
    }
    accessor["componentType"] = gltf_float;
    accessor.erase("normalized");
    accessor.erase("byteOffset");
    return floats.take();
  }

  GltfJson document_;
  std::vector<Bytes> views_;
  uint64_t bytes_left_ = max_tile_bytes;
};

ByteView next_glb_chunk(ByteReader& reader) {
  const auto size = reader.get<uint32_t>("a chunk's length");
  std::ignore = reader.get<uint32_t>("a chunk's type");
  return reader.view(size, "a chunk");
}

}  // namespace

Bytes plain_glb(Bytes file) {
  if (!text_of(file).starts_with(std::string_view("glTF\2\0\0\0", 8))) return file;
  ByteReader reader(file);
  std::ignore = reader.view(12, "the header");
  return read_json(text_of(next_glb_chunk(reader)), "its JSON", [&](GltfJson document) -> Bytes {
    const GltfJson& buffers = json_member(document, "buffers");
    const auto is_elsewhere = [](const GltfJson& buffer) { return buffer.contains("uri"); };
    const bool is_packed = lists_extension(document, meshopt_extension) ||
                           lists_extension(document, quantization_extension);
    if (!is_packed || buffers.empty() || std::any_of(buffers.begin(), buffers.end(), is_elsewhere))
      return std::move(file);
    UnpackedGlb unpacked(std::move(document), next_glb_chunk(reader));
    unpacked.widen_attributes();
    return unpacked.finish();
  });
}

}  // namespace talus
