#pragma once

#include <filesystem>
#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec2.hpp>
#include <string_view>

#include "core/bytes.h"
#include "talus/core/grid.h"

namespace talus::viewer {

/// Red, green, blue and alpha. Row 0 is the bottom one, as in OpenGL and on the ground.
using Image = Grid<glm::u8vec4>;

inline constexpr int max_image_side = 16384;

/// Reads PNG, JPEG, WebP, TGA or BMP. Throws an Error that names the file and the cause.
[[nodiscard]] Image read_image(const std::filesystem::path& path);

/// `image` at another size, for a texture that repeats.
[[nodiscard]] Image resized(const Image& image, glm::ivec2 size);

/// Each drops alpha, and puts `comment` near the start of the file.
[[nodiscard]] Bytes encode_png(const Image& image, std::string_view comment);
[[nodiscard]] Bytes encode_jpeg(const Image& image, std::string_view comment);

}  // namespace talus::viewer
