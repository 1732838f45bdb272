#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <string>
#include <vector>

#include "core/bytes.h"

namespace talus {

struct GlbMaterial {
  std::string name;
  /// Linear red, green, blue and opacity. It multiplies the image.
  glm::dvec4 colour{1};
  double roughness = 1;
  bool double_sided = false;
  /// A repeating texture: a PNG or JPEG file's bytes, or else the address of one, or neither.
  Bytes image;
  std::string image_uri;
};

/// Geometry of one material. Optional arrays are empty or have one item a vertex.
struct GlbPrimitive {
  /// The numbers are glTF's.
  enum class Mode : uint8_t { points = 0, lines = 1, line_strip = 3, triangles = 4 };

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
};

struct GlbNode {
  std::string name;
  /// A JSON object, or empty.
  std::string extras;
  /// Where the node stands, as GlbPrimitive::positions. Its vertices are stored as floats relative
  /// to this, so it should be near them.
  glm::dvec3 origin{0};
  /// With none, the node only marks a place.
  std::vector<GlbPrimitive> primitives;
};

struct GlbOptions {
  /// Uses EXT_meshopt_compression and KHR_mesh_quantization.
  bool compress = false;
  /// A JSON object for the asset's extras, or empty.
  std::string extras;
};

/// Builds a glTF 2.0 scene, and turns it to glTF's axes: x east, y up, z south.
class GlbWriter {
 public:
  explicit GlbWriter(GlbOptions options = {}) : options_(std::move(options)) {}

  int add_material(const GlbMaterial& material);
  /// Primitives without vertices are left out.
  void add_node(const GlbNode& node);

  /// The whole .glb file. Throws Error past the format's 4 GiB.
  [[nodiscard]] Bytes finish();

  /// For scenes too large for memory, in place of `finish`: the buffer's bytes since the last call.
  /// All of them, in order, follow `glb_head` in a .glb file, or are the file that `json` names.
  [[nodiscard]] Bytes take_buffer();
  [[nodiscard]] Bytes glb_head() const;
  [[nodiscard]] std::string json(const std::string& buffer_file = {}) const;

 private:
  struct View;

  int add_view(const View& view);
  int add_accessor(const View& view, int component, std::string_view type,
                   std::string_view more = {});
  int add_positions(const std::vector<glm::dvec3>& positions, const glm::dvec3& origin);
  int add_normals(const std::vector<glm::vec3>& normals);
  int add_indices(const GlbPrimitive& primitive);
  std::string add_primitive(const GlbPrimitive& primitive, const glm::dvec3& origin);

  GlbOptions options_;
  /// The JSON text of each item of the top-level arrays.
  std::vector<std::string> nodes_, meshes_, materials_, textures_, images_, accessors_, views_;
  ByteWriter buffer_;
  uint64_t taken_size_ = 0;
  uint64_t decoded_size_ = 0;
};

/// "image/png" or "image/jpeg", or empty for bytes that are neither.
[[nodiscard]] std::string_view image_media_type(ByteView bytes);

}  // namespace talus
