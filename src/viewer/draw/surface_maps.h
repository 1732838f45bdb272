#pragma once

#include <vector>

#include "talus/runtime/tile_buffers.h"
#include "talus/runtime/tile_loader.h"
#include "viewer/draw/edit_watch.h"
#include "viewer/draw/surface_renderer.h"
#include "viewer/gl/program.h"

namespace talus::viewer {

/// A heightfield's normal map and splatmaps on the GPU, at about one texel a pixel whatever level
/// of geometry is drawn.
///
/// Each level keeps a square window of tiles round the eye. Tile (x, y) always lies in the slot
/// (x, y) modulo the window, so nothing moves as the window slides. A small table tells the shader,
/// for each slot, the tile to read: its own, or the nearest ancestor that has loaded.
class SurfaceMaps {
 public:
  /// `layers` is the number of splat layers to hold, or zero. The windows shrink to fit `budget`.
  SurfaceMaps(const TerrainSetup& setup, int layers, uint64_t budget);

  [[nodiscard]] int planes() const { return static_cast<int>(splat_.size()); }

  void update(const View& view, FrameStats& stats);
  void bind(const gl::Program& program, const glm::dvec3& eye) const;

 private:
  struct Level {
    glm::ivec2 tiles{1};
    int first_slot = 0;
  };

  /// Lays out windows of this many tiles, and returns the slots that they take.
  int lay_out(int window);
  [[nodiscard]] int slot_of(TileKey key) const;
  [[nodiscard]] bool holds(TileKey key) const { return held_[slot_of(key)] == key; }
  [[nodiscard]] uint64_t tile_bytes() const;
  void upload(TileKey key, const HeightBuffers& tile);
  void request_if_near(TileKey key, const View& view);

  Terrain terrain_;
  Loading loading_;
  Summary& summary_;
  PatchGrid grid_;
  Box2 root_;
  std::vector<Level> levels_;
  int window_ = 0;
  /// Metres from the eye that the finest level serves. Each coarser one serves twice as far.
  double finest_reach_ = 1;
  std::vector<TileKey> held_;
  gl::Texture normals_;
  std::vector<gl::Texture> splat_;
  gl::Texture table_;
  TileLoader<HeightBuffers> loader_;
  EditWatch edits_{terrain_};
};

}  // namespace talus::viewer
