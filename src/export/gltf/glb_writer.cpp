#include "export/gltf/glb_writer.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>
#include <mutex>
#include <utility>

#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/text.h"

namespace talus {

/// An array for a buffer view.
struct GlbWriter::View {
  enum class Kind : uint8_t { image, vertices, triangles, indices };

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

constexpr int gltf_byte = 5120;
constexpr int gltf_unsigned_short = 5123;
constexpr int gltf_unsigned_int = 5125;
constexpr int gltf_float = 5126;

template <class T>
glm::vec<3, T> to_y_up(const glm::vec<3, T>& z_up) {
  return {z_up.x, z_up.z, T{0} - z_up.y};
}

template <class T>
std::string json_triple(const glm::vec<3, T>& v) {
  return fmt::format("[{},{},{}]", double{v.x}, double{v.y}, double{v.z});
}

/// `,"name":[items]`, or nothing: glTF forbids empty arrays.
std::string json_array_member(std::string_view name, const std::vector<std::string>& items) {
  if (items.empty()) return {};
  std::string text = fmt::format(",\"{}\":[", name);
  for (const std::string& item : items) text.append(item).push_back(',');
  text.back() = ']';
  return text;
}

int append_item(std::vector<std::string>& items, std::string item) {
  items.push_back(std::move(item));
  return static_cast<int>(items.size() - 1);
}

/// `value` for meshopt's exponential filter: 24 bits of it over an 8-bit power of two. The step is
/// 2^-10 m wherever that reaches, so nodes that stand on that grid round a shared vertex alike.
uint32_t to_exponential(double value, float& decoded) {
  int exponent = -10;
  double steps = value * 1024;
  for (; std::abs(steps) > 0x7ffffe && exponent < 100; ++exponent) steps /= 2;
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

std::string_view image_media_type(ByteView bytes) {
  if (text_of(bytes).starts_with("\x89PNG")) return "image/png";
  return text_of(bytes).starts_with("\xff\xd8\xff") ? "image/jpeg" : "";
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

int GlbWriter::add_view(const View& view) {
  using Kind = View::Kind;
  const uint64_t offset = taken_size_ + buffer_.size();
  std::string text = fmt::format(R"({{"byteLength":{})", view.bytes.size());
  if (view.kind == Kind::vertices) {
    text += fmt::format(R"(,"byteStride":{},"target":34962)", view.stride);
  } else if (view.kind != Kind::image) {
    text += R"(,"target":34963)";
  }
  if (!options_.compress || view.kind == Kind::image) {
    buffer_.put_array(view.bytes);
    text += fmt::format(R"(,"buffer":0,"byteOffset":{}}})", offset);
  } else {
    const Bytes packed = view.compressed();
    buffer_.put_array(packed);
    const char* index_mode = view.kind == Kind::triangles ? "TRIANGLES" : "INDICES";
    text += fmt::format(
        R"(,"buffer":1,"byteOffset":{},"extensions":{{"EXT_meshopt_compression":{{"buffer":0,)"
        R"("byteOffset":{},"byteLength":{},"byteStride":{},"count":{},"mode":"{}","filter":"{}"}}}}}})",
        decoded_size_, offset, packed.size(), view.stride, view.count(),
        view.kind == Kind::vertices ? "ATTRIBUTES" : index_mode, view.filter);
    decoded_size_ += (view.bytes.size() + 3) / 4 * 4;
  }
  buffer_.pad_to(4);
  return append_item(views_, text);
}

int GlbWriter::add_accessor(const View& view, int component, std::string_view type,
                            std::string_view more) {
  return append_item(
      accessors_, fmt::format(R"({{"bufferView":{},"componentType":{},"count":{},"type":"{}"{}}})",
                              add_view(view), component, view.count(), type, more));
}

int GlbWriter::add_positions(const std::vector<glm::dvec3>& positions, const glm::dvec3& origin) {
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  std::vector<glm::uvec3> stored(positions.size());
  for (size_t i = 0; i < positions.size(); ++i) {
    const glm::dvec3 exact = to_y_up(positions[i] - origin);
    glm::vec3 decoded(exact);
    for (int axis = 0; axis < 3; ++axis) {
      stored[i][axis] = options_.compress ? to_exponential(exact[axis], decoded[axis])
                                          : std::bit_cast<uint32_t>(decoded[axis]);
    }
    low = glm::min(low, decoded);
    high = glm::max(high, decoded);
  }
  View view(View::Kind::vertices, stored);
  view.filter = "EXPONENTIAL";
  return add_accessor(view, gltf_float, "VEC3",
                      fmt::format(R"(,"min":{},"max":{})", json_triple(low), json_triple(high)));
}

int GlbWriter::add_normals(const std::vector<glm::vec3>& normals) {
  const auto unit = [](const glm::vec3& normal) { return glm::normalize(to_y_up(normal)); };
  if (!options_.compress) {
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
  return add_accessor(view, gltf_byte, "VEC3", R"(,"normalized":true)");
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

std::string GlbWriter::add_primitive(const GlbPrimitive& primitive, const glm::dvec3& origin) {
  std::string text =
      fmt::format(R"({{"mode":{},"attributes":{{"POSITION":{})", static_cast<int>(primitive.mode),
                  add_positions(primitive.positions, origin));
  if (!primitive.normals.empty())
    text += fmt::format(R"(,"NORMAL":{})", add_normals(primitive.normals));
  if (!primitive.uvs.empty()) {
    text +=
        fmt::format(R"(,"TEXCOORD_0":{})",
                    add_accessor(View(View::Kind::vertices, primitive.uvs), gltf_float, "VEC2"));
  }
  text += '}';
  if (!primitive.indices.empty()) text += fmt::format(R"(,"indices":{})", add_indices(primitive));
  if (primitive.material >= 0) text += fmt::format(R"(,"material":{})", primitive.material);
  return text + '}';
}

int GlbWriter::add_material(const GlbMaterial& material) {
  std::string texture;
  if (!material.image.empty() || !material.image_uri.empty()) {
    const int image =
        append_item(images_, material.image.empty()
                                 ? fmt::format(R"({{"uri":{}}})", json_quoted(material.image_uri))
                                 : fmt::format(R"({{"bufferView":{},"mimeType":"{}"}})",
                                               add_view(View(View::Kind::image, material.image)),
                                               image_media_type(material.image)));
    texture =
        fmt::format(R"(,"baseColorTexture":{{"index":{}}})",
                    append_item(textures_, fmt::format(R"({{"source":{},"sampler":0}})", image)));
  }
  const glm::dvec4 colour = glm::clamp(material.colour, 0.0, 1.0);
  return append_item(
      materials_,
      fmt::format(
          R"({{"name":{},"doubleSided":{},"alphaMode":"{}","pbrMetallicRoughness":{{)"
          R"("baseColorFactor":[{},{},{},{}],"metallicFactor":0,"roughnessFactor":{}{}}}}})",
          json_quoted(material.name), material.double_sided, colour.a < 1 ? "BLEND" : "OPAQUE",
          colour.r, colour.g, colour.b, colour.a, material.roughness, texture));
}

void GlbWriter::add_node(const GlbNode& node) {
  std::vector<std::string> primitives;
  for (const GlbPrimitive& primitive : node.primitives) {
    if (!primitive.positions.empty()) primitives.push_back(add_primitive(primitive, node.origin));
  }
  const std::string name = "{\"name\":" + json_quoted(node.name);
  std::string text = name + ",\"translation\":" + json_triple(to_y_up(node.origin));
  if (!primitives.empty()) {
    text +=
        fmt::format(R"(,"mesh":{})",
                    append_item(meshes_, name + json_array_member("primitives", primitives) + '}'));
  }
  if (!node.extras.empty()) text += ",\"extras\":" + node.extras;
  nodes_.push_back(text + '}');
}

std::string GlbWriter::json(const std::string& buffer_file) const {
  std::string text =
      fmt::format(R"({{"asset":{{"version":"2.0","generator":"{}"{}}})", generator_name,
                  options_.extras.empty() ? "" : ",\"extras\":" + options_.extras);
  std::vector<std::string> roots(nodes_.size());
  for (size_t i = 0; i < roots.size(); ++i) roots[i] = std::to_string(i);
  text += R"(,"scene":0,"scenes":[{"name":"talus")" + json_array_member("nodes", roots) + "}]";

  std::vector<std::string> buffers;
  if (const uint64_t size = taken_size_ + buffer_.size(); size > 0) {
    buffers.push_back(fmt::format(
        R"({{"byteLength":{}{}}})", size,
        buffer_file.empty() ? "" : ",\"uri\":" + json_quoted(percent_encoded(buffer_file))));
  }
  if (decoded_size_ > 0) {
    buffers.push_back(fmt::format(
        R"({{"byteLength":{},"extensions":{{"EXT_meshopt_compression":{{"fallback":true}}}}}})",
        decoded_size_));
    const std::vector<std::string> used{R"("EXT_meshopt_compression")",
                                        R"("KHR_mesh_quantization")"};
    text +=
        json_array_member("extensionsUsed", used) + json_array_member("extensionsRequired", used);
  }
  if (!textures_.empty()) text += R"(,"samplers":[{"magFilter":9729,"minFilter":9987}])";
  return text + json_array_member("nodes", nodes_) + json_array_member("meshes", meshes_) +
         json_array_member("materials", materials_) + json_array_member("textures", textures_) +
         json_array_member("images", images_) + json_array_member("accessors", accessors_) +
         json_array_member("bufferViews", views_) + json_array_member("buffers", buffers) + '}';
}

Bytes GlbWriter::take_buffer() {
  taken_size_ += buffer_.size();
  return std::exchange(buffer_, {}).take();
}

Bytes GlbWriter::glb_head() const {
  std::string text = json();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const uint64_t buffer_size = taken_size_ + buffer_.size();
  const uint64_t total = 20 + text.size() + (buffer_size > 0 ? 8 + buffer_size : 0);
  if (total > std::numeric_limits<uint32_t>::max()) {
    fail("the scene takes {}, and a .glb file holds 4 GiB at most", size_in_words(total));
  }
  ByteWriter head;
  head.put_array(bytes_of("glTF"));
  head.put(uint32_t{2});
  head.put(static_cast<uint32_t>(total));
  head.put(static_cast<uint32_t>(text.size()));
  head.put_array(bytes_of("JSON"));
  head.put_array(bytes_of(text));
  if (buffer_size > 0) {
    head.put(static_cast<uint32_t>(buffer_size));
    head.put_array(bytes_of({"BIN\0", 4}));
  }
  return head.take();
}

Bytes GlbWriter::finish() {
  Bytes file = glb_head();
  const Bytes buffer = take_buffer();
  file.insert(file.end(), buffer.begin(), buffer.end());
  return file;
}

}  // namespace talus
