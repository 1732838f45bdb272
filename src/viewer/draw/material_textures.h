#pragma once

#include <vector>

#include "talus/core/box.h"
#include "talus/core/summary.h"
#include "viewer/draw/material_looks.h"
#include "viewer/gl/program.h"

namespace talus::viewer {

/// The colour and detail normal maps of one terrain's layers, for shaders/ground.glsl.
class MaterialTextures {
 public:
  /// The most looks that can be drawn with their own appearance.
  static constexpr size_t max_layers = 256;

  /// A texture that cannot be read is a warning, and the look's pattern stands in.
  MaterialTextures(std::vector<MaterialLook> looks, Summary& summary);

  /// `eye` is in metres from the scene's anchor: east, north and up.
  void move_eye(const glm::dvec3& eye);
  void bind() const;

 private:
  std::vector<MaterialLook> looks_;
  /// For each look, its image in the two arrays.
  std::vector<int> maps_;
  gl::Texture colours_;
  gl::Texture normals_;
  gl::Buffer uniforms_;
};

/// The `shape_heights` of shaders/ground.glsl, for a scene with these bounds.
[[nodiscard]] glm::vec4 shape_heights(const Box3& bounds, bool on_globe);

/// The noise_map of shaders/frame.glsl.
[[nodiscard]] gl::Texture make_noise_map();

}  // namespace talus::viewer
