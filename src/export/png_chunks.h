#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <string_view>

#include "core/bytes.h"

/// The frame of a PNG file. Each writer filters and compresses rows as suits its pixels.
namespace talus {

enum class PngColours : uint8_t { grey = 0, rgb = 2, rgba = 6 };

/// The signature and the header of an image that is not interlaced.
void put_png_start(ByteWriter& file, glm::ivec2 size, uint8_t bits, PngColours colours);
void put_png_chunk(ByteWriter& file, std::string_view type, ByteView body);

[[nodiscard]] std::array<uint8_t, 4> big_endian(uint32_t value);

}  // namespace talus
