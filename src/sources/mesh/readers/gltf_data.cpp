#include "sources/mesh/readers/gltf_data.h"

#include <cpl_string.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/fail.h"
#include "core/text.h"
#include "sources/mesh/readers/gltf_draco.h"
#include "sources/mesh/readers/gltf_meshopt.h"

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

/// An accessor with no buffer view costs memory that the file's size does not show.
constexpr uint64_t most_implied_gltf_zeros = uint64_t{1} << 22;

std::vector<uint32_t> as_triangle_list(std::vector<uint32_t> corners, int mode) {
  if (mode == TINYGLTF_MODE_TRIANGLES) {
    corners.resize(corners.size() / 3 * 3);
    return corners;
  }
  const bool is_fan = mode == TINYGLTF_MODE_TRIANGLE_FAN;
  std::vector<uint32_t> list;
  for (size_t i = 0; i + 2 < corners.size(); ++i) {
    const size_t odd = is_fan ? 0 : i % 2;
    list.insert(list.end(), {corners[is_fan ? 0 : i + odd], corners[i + 1 - odd], corners[i + 2]});
  }
  return list;
}

Bytes bytes_in_data_uri(const std::string& uri) {
  const ByteView encoded = bytes_of(uri).subspan(uri.find(',') + 1);
  Bytes bytes(encoded.begin(), encoded.end());
  bytes.push_back(0);
  bytes.resize(CPLBase64DecodeInPlace(bytes.data()));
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
    if (is_new) entry->second = bytes_in_data_uri(uri);
    return entry->second;
  }
  std::unique_ptr<MeshInput>& file = files_[index];
  if (!file) {
    const auto path = find_side_file(folder_of(input_.path()), percent_decoded(uri));
    if (!path)
      fail("its buffer {} is missing. Keep it beside the .gltf file.", quoted_excerpt(uri));
    file = std::make_unique<MeshInput>(*path, "");
  }
  return file->bytes();
}

Bytes GltfData::inner_image(int index) {
  const tinygltf::Image& image = gltf_item(model_.images, "images", index);
  if (image.uri.starts_with("data:")) return bytes_in_data_uri(image.uri);
  if (image.bufferView == gltf_absent) fail("its image {} is no longer inside it.", index);
  const ByteView bytes = bytes_of_view(image.bufferView);
  return {bytes.begin(), bytes.end()};
}

ByteView GltfData::slice(int buffer_index, uint64_t offset, uint64_t length) {
  const ByteView whole = buffer(buffer_index);
  if (offset > whole.size() || length > whole.size() - offset) {
    fail("it needs {} bytes of a buffer that has {}. The file is cut short.", offset + length,
         whole.size());
  }
  return whole.subspan(offset, length);
}

ByteView GltfData::bytes_of_view(int index) {
  constexpr size_t most_kept = 16;
  if (const auto kept = unpacked_.find(index); kept != unpacked_.end()) return kept->second;
  const tinygltf::BufferView& view = gltf_item(model_.bufferViews, "bufferViews", index);
  for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    const auto found = view.extensions.find(name);
    if (found == view.extensions.end()) continue;
    const tinygltf::Value& packing = found->second;
    if (unpacked_.size() == most_kept) unpacked_.clear();
    const MeshoptView how{gltf_size(packing, "count"), gltf_size(packing, "byteStride"),
                          gltf_member(packing, "mode").Get<std::string>(),
                          gltf_member(packing, "filter").Get<std::string>()};
    return unpacked_[index] = meshopt_decoded(
               how, slice(static_cast<int>(gltf_size(packing, "buffer")),
                          gltf_size(packing, "byteOffset"), gltf_size(packing, "byteLength")));
  }
  return slice(view.buffer, view.byteOffset, view.byteLength);
}

std::vector<double> GltfData::read(const Elements& elements, size_t width) {
  const auto [view_index, offset, type, count] = elements;
  const GltfComponent component = gltf_component(type);
  const size_t size = component.size * width;
  const tinygltf::BufferView& view = gltf_item(model_.bufferViews, "bufferViews", view_index);
  const uint64_t stride = std::max(view.byteStride, size);
  const ByteView bytes = bytes_of_view(view_index);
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
  const int type = accessor.componentType;
  const auto& sparse = accessor.sparse;
  const uint32_t changed = sparse.isSparse ? static_cast<uint32_t>(sparse.count) : 0;
  std::vector<double> places;
  std::vector<double> others;
  if (changed > 0) {
    places = read({sparse.indices.bufferView, static_cast<uint32_t>(sparse.indices.byteOffset),
                   sparse.indices.componentType, changed},
                  1);
    others = read(
        {sparse.values.bufferView, static_cast<uint32_t>(sparse.values.byteOffset), type, changed},
        width);
  }

  const bool has_view = accessor.bufferView >= 0;
  if (!has_view && accessor.count > changed + most_implied_gltf_zeros) {
    fail("an accessor with no buffer view leaves more than {} elements zero",
         most_implied_gltf_zeros);
  }
  std::vector<double> result =
      has_view ? read({accessor.bufferView, accessor.byteOffset, type, accessor.count}, width)
               : std::vector<double>(accessor.count * width);
  for (size_t i = 0; i < changed; ++i) {
    if (!(places[i] >= 0 && places[i] < static_cast<double>(accessor.count)))
      fail("a sparse index is out of range");
    std::copy_n(&others[i * width], width, &result[static_cast<size_t>(places[i]) * width]);
  }
  normalise(accessor_index, result);
  return result;
}

void GltfData::normalise(int accessor_index, std::span<double> values) const {
  const tinygltf::Accessor& accessor = gltf_item(model_.accessors, "accessors", accessor_index);
  if (!accessor.normalized) return;
  const double full = gltf_component(accessor.componentType).full;
  for (double& value : values) value = std::max(value / full, -1.0);
}

GltfSurface GltfData::plain_surface(const tinygltf::Primitive& primitive) {
  const int positions = primitive.attributes.at("POSITION");
  const tinygltf::Accessor& accessor = gltf_item(model_.accessors, "accessors", positions);
  if (accessor.bufferView < 0 && !accessor.sparse.isSparse) fail("its positions have no data");
  GltfSurface surface{.xyz = values(positions, 3), .uvs = {}};
  const size_t vertex_count = surface.xyz.size() / 3;
  if (const auto uvs = primitive.attributes.find("TEXCOORD_0"); uvs != primitive.attributes.end())
    surface.uvs = values(uvs->second, 2);
  if (surface.uvs.size() != 2 * vertex_count) surface.uvs.clear();

  std::vector<uint32_t> corners;
  if (primitive.indices == gltf_absent) {
    corners.resize(vertex_count);
    std::iota(corners.begin(), corners.end(), 0);
  } else {
    for (const double index : values(primitive.indices, 1)) {
      if (!(index >= 0 && index < static_cast<double>(vertex_count))) {
        fail("triangle {} uses vertex {}, but there are {}", corners.size() / 3, index,
             vertex_count);
      }
      corners.push_back(static_cast<uint32_t>(index));
    }
  }
  surface.corners = as_triangle_list(std::move(corners), primitive.mode);
  return surface;
}

GltfSurface GltfData::surface(const tinygltf::Primitive& primitive) {
  const auto found = primitive.extensions.find(gltf_draco_extension);
  if (found == primitive.extensions.end()) return plain_surface(primitive);
  const tinygltf::Value& packing = found->second;
  if (!packing.Has("bufferView")) fail("its Draco data has no buffer view");
  const auto view = static_cast<int>(gltf_size(packing, "bufferView"));
  GltfSurface surface = draco_decoded(packing, bytes_of_view(view));
  normalise(primitive.attributes.at("POSITION"), surface.xyz);
  if (const auto uvs = primitive.attributes.find("TEXCOORD_0"); uvs != primitive.attributes.end())
    normalise(uvs->second, surface.uvs);
  return surface;
}

}  // namespace talus
