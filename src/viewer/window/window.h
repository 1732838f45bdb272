#pragma once

#include <bitset>
#include <glm/vec2.hpp>
#include <string>
#include <vector>

struct GLFWwindow;

namespace talus::viewer {

/// What the user did since the last frame. A key or button that went down and up again between two
/// frames counts as held for one, so that nothing is lost when frames are slow.
struct Input {
  static constexpr size_t key_codes = 512;

  /// By GLFW's codes, in which a letter is its capital in ASCII.
  std::bitset<key_codes> held;
  std::vector<int> pressed;
  /// Letters that were pressed with Ctrl. They are in neither of those, so Ctrl+S takes no step.
  std::vector<int> commands;
  /// Left, right and middle.
  std::bitset<3> buttons;
  /// From the top left, in the window's own units.
  glm::dvec2 cursor{-1};
  /// How far the cursor moved with a button down.
  glm::dvec2 drag{0};
  double wheel = 0;

  [[nodiscard]] bool shift() const;
};

/// A window with a current OpenGL 4.5 core context. There can be one at a time.
class Window {
 public:
  /// Throws an Error that says what is missing.
  explicit Window(glm::ivec2 size);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  [[nodiscard]] bool closing() const;
  /// Each may be zero, as when the window is minimised.
  [[nodiscard]] glm::ivec2 pixels() const;
  [[nodiscard]] glm::ivec2 size() const;

  /// Waits at most `patience` seconds for the first event.
  [[nodiscard]] Input poll(double patience = 0);
  void set_title(const std::string& title);
  void swap_buffers() const;

 private:
  void listen();

  GLFWwindow* window_ = nullptr;
  std::string title_;
  Input input_;
  std::bitset<Input::key_codes> keys_down_;
  std::bitset<3> buttons_down_;
};

}  // namespace talus::viewer
