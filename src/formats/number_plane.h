#pragma once

#include <cstdint>
#include <glm/vec2.hpp>

#include "core/bytes.h"
#include "talus/core/grid.h"

/// A grid of whole numbers, stored as prediction residuals in byte planes so that zstd does well.
namespace talus {

/// The grid is at most 65,535 square, and its values are within 2^28 of zero.
void put_number_plane(ByteWriter& writer, const Grid<int32_t>& values);

/// Reads a grid of the given size. Throws an Error that names `what` if it is damaged or has a
/// value outside `low` to `high`.
[[nodiscard]] Grid<int32_t> get_number_plane(ByteReader& reader, glm::ivec2 size, int32_t low,
                                             int32_t high, std::string_view what);

/// Overwrites all columns and rows after the first `used` with the last used one.
template <class T>
void repeat_last_samples(Grid<T>& grid, glm::ivec2 used) {
  for (int y = 0; y < used.y; ++y) {
    const T last = grid(used.x - 1, y);
    for (int x = used.x; x < grid.width(); ++x) grid(x, y) = last;
  }
  for (int y = used.y; y < grid.height(); ++y) {
    std::memcpy(grid.row(y).data(), grid.row(used.y - 1).data(), grid.row(y).size_bytes());
  }
}

}  // namespace talus
