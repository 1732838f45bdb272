#include "viewer/window/overlay.h"

#include <imgui.h>

#include <algorithm>

#include "viewer/draw/frame.h"

namespace talus::viewer {

Overlay::Overlay() : program_("panel.glsl") {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  ImGui::GetStyle().WindowRounding = 5;
  ImGui::GetStyle().FrameRounding = 3;

  unsigned char* texels = nullptr;
  glm::ivec2 size(0);
  io.Fonts->GetTexDataAsRGBA32(&texels, &size.x, &size.y);
  font_ = gl::Texture({.size = size});
  font_.upload(GL_RGBA, GL_UNSIGNED_BYTE, texels);

  array_.read_indices(indices_);
  array_.read_vertices(
      vertices_, sizeof(ImDrawVert),
      {{0, 2, offsetof(ImDrawVert, pos)},
       {1, 2, offsetof(ImDrawVert, uv)},
       {2, 4, offsetof(ImDrawVert, col), GL_UNSIGNED_BYTE, gl::Attribute::Read::normalised}});
}

Overlay::~Overlay() { ImGui::DestroyContext(); }

bool Overlay::begin(const Window& window, const Input& input, double seconds) {
  size_ = window.size();
  pixels_ = window.pixels();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {size_.x, size_.y};
  io.DeltaTime = std::max(static_cast<float>(seconds), 1e-4F);
  io.MousePos = {static_cast<float>(input.cursor.x), static_cast<float>(input.cursor.y)};
  io.MouseWheel = static_cast<float>(input.wheel);
  for (size_t button = 0; button < input.buttons.size(); ++button) {
    io.MouseDown[button] = input.buttons[button];
  }
  ImGui::NewFrame();
  return io.WantCaptureMouse;
}

void Overlay::draw() {
  ImGui::Render();
  const gl::Switch blend(GL_BLEND, true);
  const gl::Switch scissor(GL_SCISSOR_TEST, true);
  const gl::Switch no_depth_test(GL_DEPTH_TEST, false);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glViewport(0, 0, pixels_.x, pixels_.y);
  program_.use();
  program_.set("display_size", size_);
  font_.bind(unit::colours);
  array_.bind();

  const glm::vec2 scale = glm::vec2(pixels_) / size_;
  const ImDrawData& data = *ImGui::GetDrawData();
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImDrawList& list = *data.CmdLists[i];
    vertices_.assign_bytes(list.VtxBuffer.Data, list.VtxBuffer.size_in_bytes(), GL_STREAM_DRAW);
    indices_.assign_bytes(list.IdxBuffer.Data, list.IdxBuffer.size_in_bytes(), GL_STREAM_DRAW);
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const glm::ivec2 low = glm::vec2(command.ClipRect.x, command.ClipRect.y) * scale;
      const glm::ivec2 high = glm::vec2(command.ClipRect.z, command.ClipRect.w) * scale;
      if (high.x <= low.x || high.y <= low.y) continue;
      glScissor(low.x, pixels_.y - high.y, high.x - low.x, high.y - low.y);
      glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(command.ElemCount),
                     sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                     gl::buffer_offset(command.IdxOffset * sizeof(ImDrawIdx)));
    }
  }
}

}  // namespace talus::viewer
