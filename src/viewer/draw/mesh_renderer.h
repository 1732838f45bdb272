#pragma once

#include <unordered_map>

#include "viewer/draw/material_textures.h"
#include "viewer/draw/surface_renderer.h"

namespace talus::viewer {

/// Draws mesh tiles, in either frame, with one draw call each.
class MeshRenderer final : public SurfaceRenderer {
 public:
  explicit MeshRenderer(const TerrainSetup& setup);

  void update(const Selection& selection) override;
  void draw(const Pass& pass) override;
  [[nodiscard]] std::optional<double> drawn_height(glm::dvec2 point) const override {
    return stream_.drawn_height(point);
  }

 private:
  struct UploadedTile {
    glm::dvec3 origin{0};
    Box3 bounds;
    int surface_indices = 0;
    int all_indices = 0;
    gl::Buffer vertices;
    gl::Buffer indices;
    gl::VertexArray array;
  };

  void upload(const MeshBuffers& mesh);

  MeshStream stream_;
  bool has_materials_;
  bool skirts_ = true;
  MaterialTextures textures_;
  gl::Program surface_program_;
  gl::Program depth_program_;
  std::unordered_map<TileKey, UploadedTile> tiles_;
};

}  // namespace talus::viewer
