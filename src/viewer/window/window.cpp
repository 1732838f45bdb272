#include "viewer/window/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <utility>

#include "core/fail.h"

namespace talus::viewer {
namespace {

std::string last_glfw_error() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text != nullptr ? text : "no reason given";
}

Window& owner_of(GLFWwindow* window) {
  return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

}  // namespace

bool Input::shift() const { return held[GLFW_KEY_LEFT_SHIFT] || held[GLFW_KEY_RIGHT_SHIFT]; }

Window::Window(glm::ivec2 size) {
  if (glfwInit() == GLFW_FALSE) {
    fail("there is no display to open a window on ({}). `talus render` draws without one.",
         last_glfw_error());
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  window_ = glfwCreateWindow(size.x, size.y, "talus", nullptr, nullptr);
  if (window_ == nullptr) {
    const std::string cause = last_glfw_error();
    glfwTerminate();
    fail(
        "the display's driver does not offer OpenGL 4.5 ({}). Update it, set "
        "LIBGL_ALWAYS_SOFTWARE=1 to draw on the CPU with Mesa, or try `talus render`.",
        cause);
  }
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  listen();
}

Window::~Window() { glfwTerminate(); }

void Window::listen() {
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int mods) {
    if (key < 0 || action == GLFW_REPEAT) return;
    Window& self = owner_of(window);
    if (action == GLFW_PRESS && (mods & GLFW_MOD_CONTROL) != 0 && key >= 'A' && key <= 'Z') {
      self.input_.commands.push_back(key);
      return;
    }
    self.keys_down_.set(key, action == GLFW_PRESS);
    self.input_.held |= self.keys_down_;
    if (action == GLFW_PRESS) self.input_.pressed.push_back(key);
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
    if (button > GLFW_MOUSE_BUTTON_MIDDLE) return;
    Window& self = owner_of(window);
    self.buttons_down_.set(button, action == GLFW_PRESS);
    self.input_.buttons |= self.buttons_down_;
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    Window& self = owner_of(window);
    const glm::dvec2 before = std::exchange(self.input_.cursor, {x, y});
    if (self.buttons_down_.any()) self.input_.drag += self.input_.cursor - before;
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double, double clicks) {
    owner_of(window).input_.wheel += clicks;
  });
}

bool Window::closing() const { return glfwWindowShouldClose(window_) == GLFW_TRUE; }

glm::ivec2 Window::pixels() const {
  glm::ivec2 pixels(0);
  glfwGetFramebufferSize(window_, &pixels.x, &pixels.y);
  return pixels;
}

glm::ivec2 Window::size() const {
  glm::ivec2 size(0);
  glfwGetWindowSize(window_, &size.x, &size.y);
  return size;
}

Input Window::poll(double patience) {
  glfwWaitEventsTimeout(patience);
  input_.held |= keys_down_;
  input_.buttons |= buttons_down_;
  return std::exchange(input_, {.cursor = input_.cursor});
}

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

void Window::swap_buffers() const { glfwSwapBuffers(window_); }

}  // namespace talus::viewer
