#pragma once

#include <span>
#include <vector>

#include "viewer/draw/frame.h"
#include "viewer/gl/program.h"
#include "viewer/scene/scene.h"

namespace talus::viewer {

/// Paints draped lines over the ground in the surface buffer, so that they are lit as it is.
class RoadRenderer {
 public:
  RoadRenderer(const Scene& scene, std::span<const DrapedFeature> features);

  void draw(const Pass& pass) const;

 private:
  /// The pieces that start in one cube of the world, relative to its corner.
  struct Chunk {
    glm::dvec3 origin{0};
    Box3 bounds;
    int first = 0;
    int count = 0;
  };

  gl::Program program_;
  gl::Buffer pieces_;
  gl::VertexArray array_;
  std::vector<Chunk> chunks_;
};

}  // namespace talus::viewer
