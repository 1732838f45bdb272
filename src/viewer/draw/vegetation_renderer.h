#pragma once

#include <map>
#include <vector>

#include "talus/runtime/instances.h"
#include "talus/runtime/tile_loader.h"
#include "viewer/draw/edit_watch.h"
#include "viewer/draw/plant_library.h"
#include "viewer/draw/surface_renderer.h"

namespace talus::viewer {

/// Streams and draws the instances scattered over one terrain. They are drawn as models while they
/// are large on the screen, then as flat impostors, which thin out with distance.
class VegetationRenderer {
 public:
  /// `instances` are in the terrain's own coordinates.
  VegetationRenderer(const TerrainSetup& setup, Instances instances);

  void update(const Selection& selection);
  void draw(const Pass& pass);

  /// Instances of one kind that stand together, by rank, so that any prefix is an even thinning.
  struct Stand {
    size_t kind = 0;
    Box3 bounds;
    int first = 0;
    int count = 0;
  };
  struct Plants {
    glm::dvec3 origin{0};
    std::vector<PlantInstance> instances;
    std::vector<Stand> stands;
  };

 private:
  struct PlantTile {
    Plants plants;
    gl::Buffer buffer;
    gl::VertexArray array;
  };

  /// Metres from the eye at which an instance of this kind is `pixels` tall.
  [[nodiscard]] double distance_at(size_t kind, double pixels) const;
  void stream_tiles(FrameStats& stats);
  void gather_models();
  void draw_impostors(size_t kind, const Pass& pass) const;

  Instances instances_;
  Placement placement_;
  uint64_t budget_;
  Summary& summary_;
  PlantLibrary library_;
  View view_;
  double detail_ = 1;
  std::map<TileKey, PlantTile> tiles_;
  /// For each kind, those near enough to be models, relative to the view's eye.
  std::vector<std::vector<PlantInstance>> models_;
  TileLoader<Plants> loader_;
  Terrain terrain_;
  EditWatch edits_{terrain_};
};

}  // namespace talus::viewer
