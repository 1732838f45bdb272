#pragma once

#include <array>
#include <vector>

#include "talus/runtime/patches.h"
#include "viewer/draw/frame.h"
#include "viewer/gl/program.h"

namespace talus::viewer {

/// Draws a selection as instances of one patch, for shaders/patch.glsl. The patch has no vertex
/// buffer: a vertex's number says where it is.
class PatchBatch {
 public:
  explicit PatchBatch(int patch_quads);

  /// `texels` is the shader's `in_texels`. Add patches from near to far.
  void add(const PatchSelector& selection, const Patch& patch, Seams seams,
           const glm::ivec4& texels = {});
  /// Draws what was added, and forgets it. `program` must be in use. Heights count from `base`.
  void draw(const gl::Program& program, const PatchGrid& grid, double base,
            const glm::dvec3& lod_eye, const Pass& pass);

 private:
  struct Instance {
    glm::ivec4 patch;
    glm::ivec4 texels;
    glm::vec2 band;
  };
  /// The indices for one set of coarser edges, and the patches that use them. Morphing uses only
  /// the first, and so takes one draw call.
  struct Stitch {
    size_t first_index = 0;
    int indices = 0;
    std::vector<Instance> instances;
  };

  int patch_quads_;
  std::array<Stitch, 16> stitches_;
  gl::Buffer indices_;
  gl::Buffer instances_;
  gl::VertexArray array_;
};

}  // namespace talus::viewer
