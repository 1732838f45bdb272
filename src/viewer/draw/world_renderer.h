#pragma once

#include <map>

#include "talus/runtime/world.h"
#include "viewer/draw/surface_renderer.h"
#include "viewer/gl/program.h"

namespace talus::viewer {

/// Streams and draws the roads, water and buildings of one terrain.
class WorldRenderer {
 public:
  WorldRenderer(const TerrainSetup& setup, World world);

  void update(const Selection& selection);
  /// Roads and buildings, into the surface buffer or a shadow map.
  void draw(const Pass& pass) const;
  /// As WaterRenderer::draw.
  void draw_water(const Pass& pass, bool shadows) const;
  [[nodiscard]] bool has_water() const { return world_.has(WorldPart::water); }

 private:
  struct Batch {
    uint16_t material = 0;
    size_t first = 0;
    int count = 0;
  };
  struct Chunk {
    glm::dvec3 origin{0};
    Box3 bounds;
    std::vector<Batch> batches;
    gl::Buffer vertices;
    gl::Buffer indices;
    gl::VertexArray array;
  };

  [[nodiscard]] Box3 bounds_of(const TileEntry& entry) const;
  void upload(TileKey key, const WorldTile& tile);
  /// Calls `prepare(material)` before each batch, which it may refuse.
  template <class Prepare>
  void draw_batches(const gl::Program& program, const Pass& pass, const Prepare& prepare) const;

  World world_;
  Placement placement_;
  uint64_t budget_;
  Summary& summary_;
  bool draws_roads_ = true;
  gl::Program surface_program_;
  gl::Program depth_program_;
  gl::Program plain_water_program_;
  gl::Program shadowed_water_program_;
  std::map<TileKey, Chunk> chunks_;
  TileLoader<WorldTile> loader_;
};

}  // namespace talus::viewer
