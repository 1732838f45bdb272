#pragma once

#include <glm/vec2.hpp>
#include <span>
#include <string>
#include <vector>

namespace talus {

/// Files whose names differ only in two numbers side by side, as in height_x0_y1.png.
struct NumberedTiles {
  /// Their places in the list of names.
  std::vector<size_t> files;
  /// Each one's column and row, from 0 in the south-west, as its name is usually meant.
  std::vector<glm::ivec2> places;
  /// Whether letters say which number is the column. If not, it was taken to be the first.
  bool is_labelled = false;
};

[[nodiscard]] std::vector<NumberedTiles> numbered_tiles(std::span<const std::string> paths);

}  // namespace talus
