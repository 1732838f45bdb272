#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <optional>

#include "talus/formats/rgb_encoding.h"

namespace talus {

/// The samples of a file with no header. All are little-endian, but for `u16_big_endian`.
enum class RawType : uint8_t { u8, u16, u16_big_endian, i16, f32 };

/// Which row a file starts with. Pictures and most engines start in the north, Unity in the south.
enum class FirstRow : uint8_t { north, south };

/// What a game heightmap or a tile of encoded colours cannot say about itself.
struct HeightmapOptions {
  /// Metres between the samples of a raster that has no georeferencing.
  double pixel_size = 1;
  /// For PNG, RAW and EXR: the heights in metres of black and of white. By default a stored value
  /// is its height.
  std::optional<glm::dvec2> black_white;
  /// The columns and rows of a RAW file. By default it must be square.
  std::optional<glm::ivec2> raw_size;
  /// By default it follows from the file's extension and length.
  std::optional<RawType> raw_type;
  /// For RAW files.
  FirstRow first_row = FirstRow::north;
  /// Reads colour images as heights. A folder of z/x/y tiles does not need it.
  std::optional<RgbEncoding> rgb_encoding;
};

}  // namespace talus
