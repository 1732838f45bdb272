#pragma once

#include <string>

namespace talus::viewer::gl {

/// An OpenGL 4.5 core context through EGL that needs no display. It is current on the thread that
/// made it for as long as it lives.
class HeadlessContext {
 public:
  /// Prefers a graphics card to software. Throws an Error that says what to install.
  HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext();

 private:
  bool try_display(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

/// The name of the current context's driver.
[[nodiscard]] std::string driver_name();
/// Whether the current context draws on the CPU.
[[nodiscard]] bool driver_is_software();
/// Throws an Error if the driver has recorded one since the last call.
void check_errors();

}  // namespace talus::viewer::gl
