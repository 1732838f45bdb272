#include "viewer/gl/context.h"

#define EGL_NO_X11
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <array>
#include <vector>

#include "core/fail.h"

namespace talus::viewer::gl {
namespace {

/// Graphics cards first, then whatever Mesa offers.
std::vector<EGLDisplay> headless_displays() {
  std::vector<EGLDisplay> displays;
  if (!epoxy_has_egl()) return displays;
  if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    eglQueryDevicesEXT(devices.size(), devices.data(), &count);
    for (EGLint i = 0; i < count; ++i) {
      displays.push_back(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices.at(i), nullptr));
    }
  }
  if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
    displays.push_back(eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  }
  return displays;
}

}  // namespace

HeadlessContext::HeadlessContext() {
  for (EGLDisplay display : headless_displays()) {
    if (try_display(display)) return;
  }
  fail(
      "no graphics driver here offers OpenGL 4.5 through EGL. Update the card's driver, or install "
      "Mesa 20.2 or later, which needs no card (Debian: libegl1 libegl-mesa0 libgl1-mesa-dri).");
}

bool HeadlessContext::try_display(void* display) {
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == EGL_FALSE) {
    return false;
  }
  constexpr std::array<EGLint, 7> wanted{EGL_CONTEXT_MAJOR_VERSION,
                                         4,
                                         EGL_CONTEXT_MINOR_VERSION,
                                         5,
                                         EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                         EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                         EGL_NONE};
  eglBindAPI(EGL_OPENGL_API);
  EGLContext context = eglCreateContext(display, nullptr, EGL_NO_CONTEXT, wanted.data());
  if (context == EGL_NO_CONTEXT) return false;
  if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_FALSE) {
    eglDestroyContext(display, context);
    return false;
  }
  display_ = display;
  context_ = context;
  return true;
}

// The display is not terminated: EGL shares it with any other context in the process.
HeadlessContext::~HeadlessContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

std::string driver_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

bool driver_is_software() { return driver_name().find("llvmpipe") != std::string::npos; }

void check_errors() {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) {
    fail("the graphics driver is out of memory. Try a smaller --size or --cache.");
  }
  if (error != GL_NO_ERROR) fail("OpenGL error {:#06x} on {}", error, driver_name());
}

}  // namespace talus::viewer::gl
