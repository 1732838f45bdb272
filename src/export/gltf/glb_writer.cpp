#include "export/gltf/glb_writer.h"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>
#include <mutex>
#include <utility>

#include "archive/staged_output.h"
#include "core/text.h"
#include "export/gltf/glb_format.h"
#include "webmap/picture.h"

namespace talus {

/// An array for a buffer view.
struct GlbWriter::View {
  enum class Kind : uint8_t { data, vertices, triangles, indices };

  template <class T>
  View(Kind view_kind, const std::vector<T>& items)
      : kind(view_kind),
        bytes(reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(T)),
        stride(sizeof(T)) {}

  [[nodiscard]] size_t count() const { return bytes.size() / stride; }
  [[nodiscard]] Bytes compressed() const;

  Kind kind;
  ByteView bytes;
  size_t stride;
  /// What a decoder does to the values after unpacking them.
  std::string_view filter = "NONE";
  /// The values of `triangles` and `indices`, whatever their stride.
  std::span<const uint32_t> indices;
};

namespace {

constexpr const char* webp_extension = "EXT_texture_webp";
constexpr int finest_exponent = -10;
constexpr double largest_mantissa = 0x7ffffe;

template <class T>
glm::vec<3, T> to_y_up(const glm::vec<3, T>& z_up) {
  return {z_up.x, z_up.z, T{0} - z_up.y};
}

/// Whole numbers are stored as integers, which are written without a ".0".
template <glm::length_t Size, class T>
OrderedJson json_vector(const glm::vec<Size, T>& vector) {
  OrderedJson numbers = OrderedJson::array();
  for (glm::length_t i = 0; i < Size; ++i) {
    const double number = vector[i];
    const bool is_whole = std::abs(number) < 1e15 && number == std::floor(number);
    numbers.push_back(is_whole ? OrderedJson(static_cast<int64_t>(number)) : OrderedJson(number));
  }
  return numbers;
}

/// `value` for meshopt's exponential filter: 24 bits of it over an 8-bit power of two. The step is
/// 2^-10 m wherever that reaches, so nodes that stand on that grid round a shared vertex alike.
uint32_t to_exponential(double value, float& decoded) {
  int exponent = finest_exponent;
  double steps = value * (1 << -finest_exponent);
  for (; std::abs(steps) > largest_mantissa && exponent < 100; ++exponent) steps /= 2;
  const auto mantissa = static_cast<int32_t>(std::floor(steps + 0.5));
  decoded = std::ldexp(static_cast<float>(mantissa), exponent);
  return (static_cast<uint32_t>(exponent) << 24) | (static_cast<uint32_t>(mantissa) & 0xffffff);
}

std::string percent_encoded(const std::string& text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = c < 128 && (std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_');
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace

double glb_position_step(double reach) {
  // Each axis is off by half a step at most, so all three together by less than one. Plain floats
  // are finer still.
  return std::max(std::ldexp(1.0, finest_exponent), 2 * reach / largest_mantissa);
}

Bytes GlbWriter::View::compressed() const {
  static std::once_flag versions_set;
  std::call_once(versions_set, [] {
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
  });
  constexpr size_t any_vertex_count = std::numeric_limits<uint32_t>::max();
  Bytes packed;
  if (kind == Kind::vertices) {
    packed.resize(meshopt_encodeVertexBufferBound(count(), stride));
    packed.resize(
        meshopt_encodeVertexBuffer(packed.data(), packed.size(), bytes.data(), count(), stride));
  } else if (kind == Kind::triangles) {
    packed.resize(meshopt_encodeIndexBufferBound(count(), any_vertex_count));
    packed.resize(meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices.data(), count()));
  } else {
    packed.resize(meshopt_encodeIndexSequenceBound(count(), any_vertex_count));
    packed.resize(
        meshopt_encodeIndexSequence(packed.data(), packed.size(), indices.data(), count()));
  }
  return packed;
}

GlbWriter::GlbWriter(GlbOptions options) : compress_(options.compress) {
  document_["asset"] = {{"version", "2.0"}, {"generator", generator_name}};
  if (!options.extras.is_null()) document_["asset"]["extras"] = std::move(options.extras);
  document_["scene"] = 0;
  // An object that grows copies its members, so every array gets its place while it is empty.
  for (const char* array :
       {"scenes", "extensionsUsed", "extensionsRequired", "samplers", "nodes", "meshes",
        "materials", "textures", "images", "accessors", "bufferViews", "buffers", "extensions"}) {
    document_[array] = nullptr;
  }
  append("scenes", {{"name", "talus"}});
}

int GlbWriter::append(const char* array, OrderedJson item) {
  OrderedJson& items = document_[array];
  items.push_back(std::move(item));
  return static_cast<int>(items.size() - 1);
}

bool GlbWriter::use_extension(const std::string& name) {
  const OrderedJson& used = document_["extensionsUsed"];
  if (std::find(used.begin(), used.end(), name) != used.end()) return false;
  append("extensionsUsed", name);
  return true;
}

void GlbWriter::add_extension(const std::string& name, OrderedJson value) {
  use_extension(name);
  document_["extensions"][name] = std::move(value);
}

int GlbWriter::add_data(ByteView bytes) {
  alignment_ = 8;
  if ((taken_size_ + buffer_.size()) % alignment_ != 0) buffer_.put(uint32_t{0});
  return add_view(View(View::Kind::data, Bytes(bytes.begin(), bytes.end())));
}

int GlbWriter::add_view(const View& view) {
  using Kind = View::Kind;
  const uint64_t offset = taken_size_ + buffer_.size();
  const bool is_packed = compress_ && view.kind != Kind::data;
  OrderedJson json;
  json["byteLength"] = view.bytes.size();
  if (view.kind == Kind::vertices) {
    json["byteStride"] = view.stride;
    json["target"] = gltf_array_buffer;
  } else if (view.kind != Kind::data) {
    json["target"] = gltf_element_array_buffer;
  }
  json["buffer"] = is_packed ? 1 : 0;
  json["byteOffset"] = is_packed ? decoded_size_ : offset;
  if (is_packed) {
    const Bytes packed = view.compressed();
    buffer_.put_array(packed);
    const char* index_mode = view.kind == Kind::triangles ? "TRIANGLES" : "INDICES";
    OrderedJson& packing = json["extensions"][meshopt_extension];
    packing["buffer"] = 0;
    packing["byteOffset"] = offset;
    packing["byteLength"] = packed.size();
    packing["byteStride"] = view.stride;
    packing["count"] = view.count();
    packing["mode"] = view.kind == Kind::vertices ? "ATTRIBUTES" : index_mode;
    packing["filter"] = view.filter;
    decoded_size_ += (view.bytes.size() + 3) / 4 * 4;
  } else {
    buffer_.put_array(view.bytes);
  }
  buffer_.pad_to(4);
  return append("bufferViews", std::move(json));
}

int GlbWriter::add_accessor(const View& view, int component, std::string_view type,
                            const OrderedJson& more) {
  OrderedJson json;
  json["bufferView"] = add_view(view);
  json["componentType"] = component;
  json["count"] = view.count();
  json["type"] = type;
  if (!more.is_null()) json.update(more);
  return append("accessors", std::move(json));
}

int GlbWriter::add_positions(const std::vector<glm::dvec3>& positions, const glm::dvec3& origin) {
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  std::vector<glm::uvec3> stored(positions.size());
  for (size_t i = 0; i < positions.size(); ++i) {
    const glm::dvec3 exact = to_y_up(positions[i] - origin);
    glm::vec3 decoded(exact);
    for (int axis = 0; axis < 3; ++axis) {
      stored[i][axis] = compress_ ? to_exponential(exact[axis], decoded[axis])
                                  : std::bit_cast<uint32_t>(decoded[axis]);
    }
    low = glm::min(low, decoded);
    high = glm::max(high, decoded);
  }
  View view(View::Kind::vertices, stored);
  view.filter = "EXPONENTIAL";
  return add_accessor(view, gltf_float, "VEC3",
                      {{"min", json_vector(low)}, {"max", json_vector(high)}});
}

int GlbWriter::add_normals(const std::vector<glm::vec3>& normals) {
  const auto unit = [](const glm::vec3& normal) { return glm::normalize(to_y_up(normal)); };
  if (!compress_) {
    std::vector<glm::vec3> turned(normals.size());
    std::ranges::transform(normals, turned.begin(), unit);
    return add_accessor(View(View::Kind::vertices, turned), gltf_float, "VEC3");
  }
  std::vector<uint32_t> folded(normals.size());
  for (size_t i = 0; i < normals.size(); ++i) {
    const glm::vec4 padded(unit(normals[i]), 0);
    meshopt_encodeFilterOct(&folded[i], 1, sizeof(uint32_t), 8, &padded.x);
  }
  View view(View::Kind::vertices, folded);
  view.filter = "OCTAHEDRAL";
  return add_accessor(view, gltf_byte, "VEC3", {{"normalized", true}});
}

int GlbWriter::add_indices(const GlbPrimitive& primitive) {
  const auto kind =
      primitive.mode == GlbPrimitive::Mode::triangles ? View::Kind::triangles : View::Kind::indices;
  // The 16-bit index 65535 is reserved.
  const bool narrow = primitive.positions.size() <= 65535;
  std::vector<uint16_t> short_indices;
  if (narrow) short_indices.assign(primitive.indices.begin(), primitive.indices.end());
  View view = narrow ? View(kind, short_indices) : View(kind, primitive.indices);
  view.indices = primitive.indices;
  return add_accessor(view, narrow ? gltf_unsigned_short : gltf_unsigned_int, "SCALAR");
}

void GlbWriter::add_features(const std::vector<uint32_t>& features, OrderedJson& primitive) {
  constexpr const char* extension = "EXT_mesh_features";
  // A vertex attribute cannot be a 32-bit integer.
  const std::vector<float> numbers(features.begin(), features.end());
  primitive["attributes"]["_FEATURE_ID_0"] =
      add_accessor(View(View::Kind::vertices, numbers), gltf_float, "SCALAR");
  std::vector<bool> is_used(std::ranges::max(features) + 1);
  for (const uint32_t feature : features) is_used[feature] = true;
  primitive["extensions"][extension]["featureIds"].push_back(
      {{"featureCount", std::count(is_used.begin(), is_used.end(), true)},
       {"attribute", 0},
       {"propertyTable", 0}});
  use_extension(extension);
}

OrderedJson GlbWriter::add_primitive(const GlbPrimitive& primitive, const glm::dvec3& origin) {
  OrderedJson attributes;
  attributes["POSITION"] = add_positions(primitive.positions, origin);
  if (!primitive.normals.empty()) attributes["NORMAL"] = add_normals(primitive.normals);
  if (!primitive.uvs.empty()) {
    attributes["TEXCOORD_0"] =
        add_accessor(View(View::Kind::vertices, primitive.uvs), gltf_float, "VEC2");
  }
  if (!primitive.colours.empty()) {
    attributes["COLOR_0"] = add_accessor(View(View::Kind::vertices, primitive.colours),
                                         gltf_unsigned_byte, "VEC4", {{"normalized", true}});
  }
  OrderedJson json;
  json["mode"] = static_cast<int>(primitive.mode);
  json["attributes"] = std::move(attributes);
  if (!primitive.indices.empty()) json["indices"] = add_indices(primitive);
  if (!primitive.features.empty()) add_features(primitive.features, json);
  if (primitive.material >= 0) json["material"] = primitive.material;
  return json;
}

int GlbWriter::add_material(const GlbMaterial& material) {
  const glm::dvec4 colour = glm::clamp(material.colour, 0.0, 1.0);
  OrderedJson surface{
      {"baseColorFactor", json_vector(colour)}, {"metallicFactor", 0}, {"roughnessFactor", 1}};
  if (!material.image.empty() || !material.image_uri.empty()) {
    const std::optional<ImageFormat> format = picture_format(material.image);
    OrderedJson image;
    if (material.image.empty()) {
      image["uri"] = material.image_uri;
    } else {
      image["bufferView"] = add_view(View(View::Kind::data, material.image));
      image["mimeType"] = image_media_type(format.value_or(ImageFormat::png));
    }
    const int source = append("images", std::move(image));
    OrderedJson texture{{"source", source}, {"sampler", 0}};
    if (format == ImageFormat::webp) {
      // With no PNG to fall back on, a client must know the extension.
      texture.erase("source");
      texture["extensions"][webp_extension]["source"] = source;
      if (use_extension(webp_extension)) append("extensionsRequired", webp_extension);
    } else if (!material.webp_uri.empty()) {
      texture["extensions"][webp_extension]["source"] =
          append("images", {{"uri", material.webp_uri}});
      use_extension(webp_extension);
    }
    surface["baseColorTexture"]["index"] = append("textures", std::move(texture));
  }
  return append("materials", {{"name", material.name},
                              {"doubleSided", material.double_sided},
                              {"alphaMode", colour.a < 1 ? "BLEND" : "OPAQUE"},
                              {"pbrMetallicRoughness", std::move(surface)}});
}

void GlbWriter::add_node(const GlbNode& node) {
  OrderedJson primitives;
  for (const GlbPrimitive& primitive : node.primitives) {
    if (!primitive.positions.empty()) primitives.push_back(add_primitive(primitive, node.origin));
  }
  OrderedJson json{{"name", node.name}, {"translation", json_vector(to_y_up(node.origin))}};
  if (!primitives.empty()) {
    json["mesh"] = append("meshes", {{"name", node.name}, {"primitives", std::move(primitives)}});
  }
  if (!node.extras.is_null()) json["extras"] = node.extras;
  const int number = append("nodes", std::move(json));
  document_["scenes"][0]["nodes"].push_back(number);
}

std::string GlbWriter::json(const std::string& buffer_file) {
  if (const uint64_t size = taken_size_ + buffer_.size(); size > 0) {
    OrderedJson buffer{{"byteLength", size}};
    if (!buffer_file.empty()) buffer["uri"] = percent_encoded(buffer_file);
    append("buffers", std::move(buffer));
  }
  if (decoded_size_ > 0) {
    OrderedJson decoded{{"byteLength", decoded_size_}};
    decoded["extensions"][meshopt_extension]["fallback"] = true;
    append("buffers", std::move(decoded));
    for (const char* extension : {meshopt_extension, quantization_extension}) {
      append("extensionsUsed", extension);
      append("extensionsRequired", extension);
    }
  }
  if (!document_["textures"].empty()) {
    append("samplers", {{"magFilter", gltf_linear}, {"minFilter", gltf_linear_mipmap_linear}});
  }
  // glTF forbids empty arrays.
  OrderedJson document = std::move(document_);
  for (auto member = document.begin(); member != document.end();) {
    member = member->is_null() ? document.erase(member) : std::next(member);
  }
  return compact_text(document);
}

Bytes GlbWriter::take_buffer() {
  taken_size_ += buffer_.size();
  return std::exchange(buffer_, {}).take();
}

Bytes GlbWriter::glb_head() {
  if ((taken_size_ + buffer_.size()) % alignment_ != 0) buffer_.put(uint32_t{0});
  const uint64_t size = taken_size_ + buffer_.size();
  return glb_file_head(json(), size > 0 ? std::optional(size) : std::nullopt, alignment_);
}

Bytes GlbWriter::finish() {
  Bytes file = glb_head();
  const Bytes buffer = take_buffer();
  file.insert(file.end(), buffer.begin(), buffer.end());
  return file;
}

}  // namespace talus
