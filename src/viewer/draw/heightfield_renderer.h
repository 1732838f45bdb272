#pragma once

#include <unordered_map>
#include <vector>

#include "viewer/draw/material_textures.h"
#include "viewer/draw/patch_batch.h"
#include "viewer/draw/surface_maps.h"
#include "viewer/draw/surface_renderer.h"

namespace talus::viewer {

/// Draws a heightfield as one instanced patch, which reads its heights from an array of tiles.
class HeightfieldRenderer final : public SurfaceRenderer {
 public:
  explicit HeightfieldRenderer(const TerrainSetup& setup);

  void update(const Selection& selection) override;
  void draw(const Pass& pass) override;
  [[nodiscard]] std::optional<double> drawn_height(glm::dvec2 point) const override {
    return stream_.drawn_height(point);
  }

  /// Draws the patches that the pass sees with the program in use, which includes patch.glsl.
  void draw_patches(const gl::Program& program, const Pass& pass);

 private:
  struct ResidentTile {
    int slot = 0;
    HeightRange heights;
  };

  void upload(const HeightBuffers& tile);
  void texture_marked_pixels(const Pass& pass) const;

  HeightStream stream_;
  gl::Texture blend_map_;
  MaterialTextures textures_;
  SurfaceMaps maps_;
  gl::Program surface_program_;
  gl::Program depth_program_;
  gl::Program debug_program_;
  gl::Texture heights_;
  std::unordered_map<TileKey, ResidentTile> resident_;
  std::vector<int> free_slots_;
  PatchBatch batch_;
  Seams seams_ = Seams::morph;
  bool level_colours_ = false;
  glm::dvec3 lod_eye_{0};
};

}  // namespace talus::viewer
