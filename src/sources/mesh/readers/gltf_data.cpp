#include "sources/mesh/readers/gltf_data.h"

#include <cpl_string.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <cstring>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

struct GltfComponent {
  size_t size;
  /// What a normalised value is divided by.
  double full;
  /// Fills `values` from elements of `width` components that lie `stride` bytes apart.
  void (*load)(const uint8_t* first, size_t stride, size_t width, std::span<double> values);
};

template <class T>
GltfComponent gltf_component_of() {
  const auto load = [](const uint8_t* first, size_t stride, size_t width,
                       std::span<double> values) {
    for (size_t i = 0, offset = 0; i < values.size(); i += width, offset += stride) {
      for (size_t k = 0; k < width; ++k) {
        T value;
        std::memcpy(&value, first + offset + k * sizeof value, sizeof value);
        values[i + k] = static_cast<double>(value);
      }
    }
  };
  return {sizeof(T), std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1.0, load};
}

GltfComponent gltf_component(int type) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return gltf_component_of<int8_t>();
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return gltf_component_of<uint8_t>();
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return gltf_component_of<int16_t>();
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
      return gltf_component_of<uint16_t>();
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
      return gltf_component_of<uint32_t>();
    case TINYGLTF_COMPONENT_TYPE_FLOAT:
      return gltf_component_of<float>();
    case TINYGLTF_COMPONENT_TYPE_DOUBLE:
      return gltf_component_of<double>();
    default:
      fail("unknown component type {}", type);
  }
}

/// tinygltf keeps an extension's whole numbers in 32 bits.
uint32_t meshopt_size(const tinygltf::Value& packing, const char* key) {
  const tinygltf::Value& value = gltf_member(packing, key);
  if (value.Type() == tinygltf::NULL_TYPE) return 0;
  if (!value.IsInt()) fail("\"{}\" is not a size", key);
  return static_cast<uint32_t>(value.Get<int>());
}

Bytes meshopt_decoded(const tinygltf::Value& packing, ByteView packed) {
  const uint64_t count = meshopt_size(packing, "count");
  const uint64_t stride = meshopt_size(packing, "byteStride");
  const auto& mode = gltf_member(packing, "mode").Get<std::string>();
  const auto& filter = gltf_member(packing, "filter").Get<std::string>();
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
    model_ = parse_gltf_model(input.text());
    return;
  }
  ByteReader reader(input.bytes());
  const auto header = reader.get<std::array<uint32_t, 3>>("the header");
  if (header[1] != 2) fail("it is glTF {}, and only version 2 is read", header[1]);
  const auto next_chunk = [&reader](std::string_view what) {
    return reader.view(reader.get<std::array<uint32_t, 2>>(what)[0], what);
  };
  model_ = parse_gltf_model(text_of(next_chunk("the JSON chunk")));
  if (reader.offset() < header[2]) chunk_ = next_chunk("the binary chunk");
}

ByteView GltfData::buffer(int index) {
  const std::string& uri = gltf_item(model_.buffers, "buffers", index).uri;
  if (uri.empty()) return chunk_;
  if (uri.starts_with("data:")) {
    const auto [entry, is_new] = inline_buffers_.try_emplace(index);
    Bytes& bytes = entry->second;
    if (is_new) {
      const ByteView encoded = bytes_of(uri).subspan(uri.find(',') + 1);
      bytes.assign(encoded.begin(), encoded.end());
      bytes.push_back(0);
      bytes.resize(CPLBase64DecodeInPlace(bytes.data()));
    }
    return bytes;
  }
  std::unique_ptr<MeshInput>& file = files_[index];
  if (!file) {
    const auto path = find_side_file(folder_of(input_.path()), percent_decoded(uri));
    if (!path)
      fail("its buffer {} is missing. Keep it beside the .gltf file.", quoted_excerpt(uri));
    file = std::make_unique<MeshInput>(*path);
  }
  return file->bytes();
}

ByteView GltfData::slice(int buffer_index, uint64_t offset, uint64_t length) {
  const ByteView whole = buffer(buffer_index);
  if (offset > whole.size() || length > whole.size() - offset) {
    fail("it needs {} bytes of a buffer that has {}. The file is cut short.", offset + length,
         whole.size());
  }
  return whole.subspan(offset, length);
}

ByteView GltfData::bytes_of_view(const tinygltf::BufferView& view) {
  const auto found = view.extensions.find("EXT_meshopt_compression");
  if (found == view.extensions.end()) return slice(view.buffer, view.byteOffset, view.byteLength);
  const tinygltf::Value& packing = found->second;
  unpacked_ = meshopt_decoded(
      packing, slice(static_cast<int>(meshopt_size(packing, "buffer")),
                     meshopt_size(packing, "byteOffset"), meshopt_size(packing, "byteLength")));
  return unpacked_;
}

std::vector<double> GltfData::read(const Elements& elements, size_t width) {
  const auto [view_index, offset, type, count] = elements;
  const GltfComponent component = gltf_component(type);
  const size_t size = component.size * width;
  const tinygltf::BufferView& view = gltf_item(model_.bufferViews, "bufferViews", view_index);
  const uint64_t stride = std::max(view.byteStride, size);
  const ByteView bytes = bytes_of_view(view);
  if (count > 0 && (offset > bytes.size() || size > bytes.size() - offset ||
                    count - 1 > (bytes.size() - offset - size) / stride)) {
    fail("an accessor of {} elements does not fit its {} bytes", count, bytes.size());
  }
  std::vector<double> result(count * width);
  if (count > 0) component.load(&bytes[offset], stride, width, result);
  return result;
}

std::vector<double> GltfData::values(int accessor_index, size_t width) {
  const tinygltf::Accessor& accessor = gltf_item(model_.accessors, "accessors", accessor_index);
  if (std::cmp_not_equal(tinygltf::GetNumComponentsInType(accessor.type), width)) {
    fail("an accessor should be of type {}", width == 1 ? "SCALAR" : fmt::format("VEC{}", width));
  }
  if (accessor.bufferView < 0) fail("an accessor has no buffer view");
  const int type = accessor.componentType;
  std::vector<double> result =
      read({accessor.bufferView, accessor.byteOffset, type, accessor.count}, width);

  if (const auto& sparse = accessor.sparse; sparse.isSparse) {
    const auto changed = static_cast<uint32_t>(sparse.count);
    const std::vector<double> places =
        read({sparse.indices.bufferView, static_cast<uint32_t>(sparse.indices.byteOffset),
              sparse.indices.componentType, changed},
             1);
    const std::vector<double> others = read(
        {sparse.values.bufferView, static_cast<uint32_t>(sparse.values.byteOffset), type, changed},
        width);
    for (size_t i = 0; i < changed; ++i) {
      if (!(places[i] >= 0 && places[i] < static_cast<double>(accessor.count)))
        fail("a sparse index is out of range");
      std::copy_n(&others[i * width], width, &result[static_cast<size_t>(places[i]) * width]);
    }
  }
  if (accessor.normalized) {
    const double full = gltf_component(type).full;
    for (double& value : result) value = std::max(value / full, -1.0);
  }
  return result;
}

}  // namespace talus
