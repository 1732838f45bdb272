#pragma once

#include <span>
#include <vector>

#include "talus/runtime/polygons.h"
#include "viewer/draw/frame.h"
#include "viewer/gl/program.h"

namespace talus::viewer {

/// Colours the ground that is inside some closed prisms, whatever level of it is drawn.
///
/// The stencil counts the prisms' faces that lie behind the ground: up for each back face, down for
/// each front one. Counting behind it, and not before, also works with the eye inside a prism.
class StencilVolumes {
 public:
  /// `colours` has a number for each shape, which picks from a short palette.
  StencilVolumes(const ShadowVolumes& volumes, std::span<const size_t> colours);

  /// `program` is volume.glsl. The ground must be in the depth buffer and the stencil must be
  /// clear. The stencil is left clear again.
  void draw(const gl::Program& program, const Pass& pass) const;
  [[nodiscard]] uint64_t bytes() const { return bytes_; }

 private:
  glm::dvec3 centre_;
  gl::Buffer vertices_;
  gl::Buffer indices_;
  gl::VertexArray array_;
  /// Where each colour's indices end.
  std::vector<size_t> ends_;
  uint64_t bytes_;
};

}  // namespace talus::viewer
