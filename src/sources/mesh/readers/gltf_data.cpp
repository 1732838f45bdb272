#include "sources/mesh/readers/gltf_data.h"

#include <cpl_string.h>
#include <meshoptimizer.h>

#include <charconv>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

struct GltfComponent {
  size_t size;
  /// What a normalised value is divided by.
  double full;
  double (*load)(const uint8_t*);
};

template <class T>
GltfComponent gltf_component_of() {
  const auto load = [](const uint8_t* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return static_cast<double>(value);
  };
  return {sizeof(T), std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1.0, load};
}

GltfComponent gltf_component(int type) {
  switch (type) {
    case 5120:
      return gltf_component_of<int8_t>();
    case 5121:
      return gltf_component_of<uint8_t>();
    case 5122:
      return gltf_component_of<int16_t>();
    case 5123:
      return gltf_component_of<uint16_t>();
    case 5125:
      return gltf_component_of<uint32_t>();
    case 5126:
      return gltf_component_of<float>();
    case 5130:
      return gltf_component_of<double>();
    default:
      fail("unknown component type {}", type);
  }
}

uint64_t gltf_size(const nlohmann::json& object, const char* key, uint64_t absent = 0) {
  const nlohmann::json& value = json_member(object, key);
  if (value.is_null()) return absent;
  if (!value.is_number() || !(value >= 0 && value < 0x1p40)) fail("\"{}\" is not a size", key);
  return value.get<uint64_t>();
}

Bytes meshopt_decoded(const nlohmann::json& packing, ByteView packed) {
  const uint64_t count = gltf_size(packing, "count");
  const uint64_t stride = gltf_size(packing, "byteStride");
  const std::string mode = packing.at("mode");
  const std::string filter = packing.value("filter", "NONE");
  const bool is_vertices = mode == "ATTRIBUTES";
  const bool fits = is_vertices
                        ? stride > 0 && stride % 4 == 0 && stride <= 256
                        : (stride == 2 || stride == 4) && (mode != "TRIANGLES" || count % 3 == 0);
  // The codec packs no better than 64 to 1.
  if (!fits || count * stride > 128 * packed.size()) fail("a compressed buffer view is damaged");
  Bytes bytes(count * stride);
  int (*decode)(void*, size_t, size_t, const unsigned char*, size_t) = meshopt_decodeIndexSequence;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (is_vertices) decode = meshopt_decodeVertexBuffer;
  if (decode(bytes.data(), count, stride, packed.data(), packed.size()) != 0) {
    fail("a compressed buffer view is damaged");
  }
  if (filter == "EXPONENTIAL" && is_vertices) meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

}  // namespace

GltfData::GltfData(MeshInput& input)
    : input_(input), is_binary_(text_of(input.bytes()).starts_with("glTF")) {
  if (!is_binary_) {
    root_ = nlohmann::json::parse(input.text());
    return;
  }
  ByteReader reader(input.bytes());
  const auto header = reader.get<std::array<uint32_t, 3>>("the header");
  if (header[1] != 2) fail("it is glTF {}, and only version 2 is read", header[1]);
  const auto next_chunk = [&reader](std::string_view what) {
    return reader.view(reader.get<std::array<uint32_t, 2>>(what)[0], what);
  };
  root_ = nlohmann::json::parse(text_of(next_chunk("the JSON chunk")));
  if (reader.offset() < header[2]) chunk_ = next_chunk("the binary chunk");
}

const nlohmann::json& GltfData::item(const char* kind, const nlohmann::json& index) const {
  const nlohmann::json& items = json_member(root_, kind);
  if (!index.is_number()) fail("expected the number of one of the {}", kind);
  if (!items.is_array() || !(index >= 0 && index < items.size())) {
    fail("it refers to {}[{}], but there are {}", kind, index.get<double>(), items.size());
  }
  return items[index.get<size_t>()];
}

ByteView GltfData::buffer(const nlohmann::json& index) {
  const nlohmann::json& address = json_member(item("buffers", index), "uri");
  if (address.is_null()) return chunk_;
  const auto& uri = address.get_ref<const std::string&>();
  if (uri.starts_with("data:")) {
    const auto [entry, is_new] = inline_buffers_.try_emplace(index.get<size_t>());
    Bytes& bytes = entry->second;
    if (is_new) {
      const ByteView encoded = bytes_of(uri).subspan(uri.find(',') + 1);
      bytes.assign(encoded.begin(), encoded.end());
      bytes.push_back(0);
      bytes.resize(CPLBase64DecodeInPlace(bytes.data()));
    }
    return bytes;
  }
  std::unique_ptr<MeshInput>& file = files_[index.get<size_t>()];
  if (!file) {
    const auto path = find_side_file(folder_of(input_.path()), percent_decoded(uri));
    if (!path)
      fail("its buffer {} is missing. Keep it beside the .gltf file.", quoted_excerpt(uri));
    file = std::make_unique<MeshInput>(*path);
  }
  return file->bytes();
}

ByteView GltfData::slice(const nlohmann::json& range) {
  const ByteView whole = buffer(range.at("buffer"));
  const uint64_t offset = gltf_size(range, "byteOffset");
  const uint64_t length = gltf_size(range, "byteLength");
  if (offset + length > whole.size()) {
    fail("it needs {} bytes of a buffer that has {}. The file is cut short.", offset + length,
         whole.size());
  }
  return whole.subspan(offset, length);
}

ByteView GltfData::view(const nlohmann::json& index) {
  const nlohmann::json& own = item("bufferViews", index);
  const nlohmann::json& packing =
      json_member(json_member(own, "extensions"), "EXT_meshopt_compression");
  if (packing.is_null()) return slice(own);
  unpacked_ = meshopt_decoded(packing, slice(packing));
  return unpacked_;
}

std::vector<double> GltfData::elements(const nlohmann::json& where, int type, uint64_t count,
                                       size_t width) {
  const GltfComponent component = gltf_component(type);
  const size_t size = component.size * width;
  const nlohmann::json& view_index = where.at("bufferView");
  const uint64_t stride =
      std::max<uint64_t>(gltf_size(item("bufferViews", view_index), "byteStride"), size);
  const uint64_t offset = gltf_size(where, "byteOffset");
  const ByteView bytes = view(view_index);
  if (count > 0 &&
      (offset + size > bytes.size() || count - 1 > (bytes.size() - offset - size) / stride)) {
    fail("an accessor of {} elements does not fit its {} bytes", count, bytes.size());
  }
  std::vector<double> result;
  result.reserve(count * width);
  for (uint64_t i = 0; i < count; ++i) {
    for (size_t k = 0; k < width; ++k) {
      result.push_back(component.load(&bytes[offset + i * stride + k * component.size]));
    }
  }
  return result;
}

std::vector<double> GltfData::values(const nlohmann::json& accessor_index, size_t width) {
  const nlohmann::json& accessor = item("accessors", accessor_index);
  const std::string shape = width == 1 ? "SCALAR" : fmt::format("VEC{}", width);
  if (accessor.value("type", "") != shape) fail("an accessor should be of type {}", shape);
  const int type = static_cast<int>(gltf_size(accessor, "componentType"));
  const uint64_t count = gltf_size(accessor, "count");
  std::vector<double> result = elements(accessor, type, count, width);

  if (const nlohmann::json& sparse = json_member(accessor, "sparse"); !sparse.is_null()) {
    const uint64_t changed = gltf_size(sparse, "count");
    const nlohmann::json& where = sparse.at("indices");
    const auto places =
        elements(where, static_cast<int>(gltf_size(where, "componentType")), changed, 1);
    const std::vector<double> others = elements(sparse.at("values"), type, changed, width);
    for (size_t i = 0; i < changed; ++i) {
      if (!(places[i] >= 0 && places[i] < static_cast<double>(count)))
        fail("a sparse index is out of range");
      std::copy_n(&others[i * width], width, &result[static_cast<size_t>(places[i]) * width]);
    }
  }
  if (accessor.value("normalized", false)) {
    const double full = gltf_component(type).full;
    for (double& value : result) value = std::max(value / full, -1.0);
  }
  return result;
}

}  // namespace talus
