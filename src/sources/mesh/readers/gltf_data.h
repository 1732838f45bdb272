#pragma once

#include <map>
#include <memory>
#include <vector>

#include "sources/mesh/mesh_input.h"
#include "sources/mesh/readers/gltf_model.h"

namespace talus {

/// A primitive's triangles.
struct GltfSurface {
  std::vector<double> xyz;
  /// Empty, or two for each vertex.
  std::vector<double> uvs;
  /// Three for each triangle.
  std::vector<uint32_t> corners = {};
};

/// A glTF or GLB file's model, and the arrays that it points to. Buffers are read where they lie,
/// and their files are opened when they are first needed. Errors give no file name.
class GltfData {
 public:
  explicit GltfData(MeshInput& input);

  [[nodiscard]] const tinygltf::Model& model() const { return model_; }
  [[nodiscard]] bool is_binary() const { return is_binary_; }
  /// An accessor's values, `width` for each element.
  [[nodiscard]] std::vector<double> values(int accessor_index, size_t width);
  /// `primitive` must have positions, and be a list, strip or fan of triangles.
  [[nodiscard]] GltfSurface surface(const tinygltf::Primitive& primitive);

  /// The bytes of an image that is in a buffer or a data URI.
  [[nodiscard]] Bytes inner_image(int index);

 private:
  /// Where some elements lie, and what they are made of.
  struct Elements {
    int view;
    uint64_t offset;
    int component_type;
    uint64_t count;
  };

  ByteView buffer(int index);
  ByteView slice(int buffer_index, uint64_t offset, uint64_t length);
  ByteView bytes_of_view(int index);
  std::vector<double> read(const Elements& elements, size_t width);
  void normalise(int accessor_index, std::span<double> values) const;
  GltfSurface plain_surface(const tinygltf::Primitive& primitive);

  MeshInput& input_;
  tinygltf::Model model_;
  bool is_binary_ = false;
  ByteView chunk_;
  std::map<int, std::unique_ptr<MeshInput>> files_;
  std::map<int, Bytes> inline_buffers_;
  /// The views that were decoded last. gltfpack puts all the meshes of a file in a few.
  std::map<int, Bytes> unpacked_;
};

}  // namespace talus
