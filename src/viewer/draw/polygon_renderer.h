#pragma once

#include <memory>
#include <string>
#include <vector>

#include "talus/runtime/tile_loader.h"
#include "viewer/draw/frame.h"
#include "viewer/gl/program.h"
#include "viewer/scene/scene.h"

namespace talus::viewer {

/// Streams polygon tiles, and draws them as StencilVolumes.
class PolygonRenderer {
 public:
  class TileSet;

  /// Null if neither the terrains nor the options have polygons.
  [[nodiscard]] static std::unique_ptr<PolygonRenderer> open(const Scene& scene,
                                                             const ViewerOptions& options,
                                                             uint64_t budget,
                                                             const LoaderOptions& loaders,
                                                             Summary& summary);
  PolygonRenderer(std::vector<std::unique_ptr<TileSet>> sets, uint64_t budget);
  PolygonRenderer(const PolygonRenderer&) = delete;
  PolygonRenderer& operator=(const PolygonRenderer&) = delete;
  ~PolygonRenderer();

  void update(const Selection& selection);
  void draw(const Pass& pass) const;

  /// Each property of the polygon at a place, as "name: value". Safe from any thread.
  [[nodiscard]] std::vector<std::string> properties_at(glm::dvec2 point) const;

 private:
  gl::Program program_;
  std::vector<std::unique_ptr<TileSet>> sets_;
  uint64_t budget_;
};

}  // namespace talus::viewer
