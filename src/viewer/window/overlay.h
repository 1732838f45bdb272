#pragma once

#include "viewer/gl/program.h"
#include "viewer/window/window.h"

namespace talus::viewer {

/// Connects Dear ImGui to a window: the mouse in, and triangles out.
class Overlay {
 public:
  Overlay();
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  /// Starts ImGui's frame. Returns whether the mouse is ImGui's, and so not the camera's.
  bool begin(const Window& window, const Input& input, double seconds);
  /// Ends the frame and draws it into the window.
  void draw();

 private:
  gl::Program program_;
  gl::Texture font_;
  gl::Buffer vertices_;
  gl::Buffer indices_;
  gl::VertexArray array_;
  glm::vec2 size_{1};
  glm::ivec2 pixels_{1};
};

}  // namespace talus::viewer
