#pragma once

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "formats/ordered_json.h"

namespace talus {

struct GlbMaterial {
  std::string name;
  /// Linear red, green, blue and opacity. It multiplies the image.
  glm::dvec4 colour{1};
  bool double_sided = false;
  /// A repeating texture: a PNG, JPEG or WebP file's bytes, or else the address of one, or neither.
  Bytes image;
  std::string image_uri;
  /// The address of the same picture as WebP, which clients that can read it fetch instead.
  std::string webp_uri = {};
};

/// Geometry of one material. Optional arrays are empty or have one item a vertex.
struct GlbPrimitive {
  /// The numbers are glTF's.
  enum class Mode : uint8_t { line_strip = 3, triangles = 4 };

  Mode mode = Mode::triangles;
  /// From GlbWriter::add_material, or negative for none.
  int material = -1;
  /// Metres from the scene's origin: x east, y north, z up.
  std::vector<glm::dvec3> positions;
  /// In the same axes, of any length but zero.
  std::vector<glm::vec3> normals;
  std::vector<glm::vec2> uvs;
  /// Triangles are counter-clockwise. Empty takes the vertices in order.
  std::vector<uint32_t> indices;
  /// Linear red, green, blue and opacity, which multiply the material's.
  std::vector<glm::u8vec4> colours = {};
  /// Rows of the file's one table of features, for EXT_mesh_features.
  std::vector<uint32_t> features = {};
};

struct GlbNode {
  std::string name;
  /// An object, or null.
  OrderedJson extras;
  /// Where the node stands, as GlbPrimitive::positions. Its vertices are stored as floats relative
  /// to this, so it should be near them.
  glm::dvec3 origin{0};
  /// With none, the node only marks a place.
  std::vector<GlbPrimitive> primitives;
};

struct GlbOptions {
  /// Uses EXT_meshopt_compression and KHR_mesh_quantization.
  bool compress = false;
  /// An object for the asset's extras, or null.
  OrderedJson extras;
};

/// Builds a glTF 2.0 scene, and turns it to glTF's axes: x east, y up, z south.
class GlbWriter {
 public:
  explicit GlbWriter(GlbOptions options = {});

  int add_material(const GlbMaterial& material);
  /// Primitives without vertices are left out.
  void add_node(const GlbNode& node);
  /// Adds bytes for an extension to refer to, and returns their buffer view. They start at a
  /// multiple of 8 bytes in the file, and must not be empty.
  int add_data(ByteView bytes);
  /// Adds an extension of the whole document, which a client may ignore.
  void add_extension(const std::string& name, OrderedJson value);

  /// The whole .glb file, which ends the writer's use. Throws Error past the format's 4 GiB.
  [[nodiscard]] Bytes finish();

  /// For scenes too large for memory, in place of `finish`: the buffer's bytes since the last call.
  /// All of them, in order, follow `glb_head` in a .glb file, or are the file that `json` names.
  /// Call one of those two, once, after the last node.
  [[nodiscard]] Bytes take_buffer();
  [[nodiscard]] Bytes glb_head();
  [[nodiscard]] std::string json(const std::string& buffer_file = {});

 private:
  struct View;

  /// Adds to one of the document's arrays, and returns the item's place there.
  int append(const char* array, OrderedJson item);
  /// Returns whether this is its first use.
  bool use_extension(const std::string& name);
  int add_view(const View& view);
  /// `more` holds further members.
  int add_accessor(const View& view, int component, std::string_view type,
                   const OrderedJson& more = {});
  int add_positions(const std::vector<glm::dvec3>& positions, const glm::dvec3& origin);
  int add_normals(const std::vector<glm::vec3>& normals);
  int add_indices(const GlbPrimitive& primitive);
  void add_features(const std::vector<uint32_t>& features, OrderedJson& primitive);
  OrderedJson add_primitive(const GlbPrimitive& primitive, const glm::dvec3& origin);

  bool compress_;
  /// What the chunks of a .glb file are padded to.
  size_t alignment_ = 4;
  OrderedJson document_;
  ByteWriter buffer_;
  uint64_t taken_size_ = 0;
  uint64_t decoded_size_ = 0;
};

/// No stored position moves as far as this, in metres, if none is more than `reach` metres from its
/// node's origin along any axis.
[[nodiscard]] double glb_position_step(double reach);

}  // namespace talus
