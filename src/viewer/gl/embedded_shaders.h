#pragma once

#include <string_view>

namespace talus::viewer::gl {

/// The text of a file in src/viewer/shaders as it was at build time, or null if there is none.
[[nodiscard]] const char* embedded_shader(std::string_view name);

}  // namespace talus::viewer::gl
