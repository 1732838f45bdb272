// Plain loops, compiled for each instruction set: the baseline has no minimum of 32-bit integers.

#include <algorithm>
#include <array>

#include "formats/height_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/block_ranges_simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::HWY_NAMESPACE {

Grid<CodeRange> block_ranges(const Grid<int32_t>& codes) {
  Grid<CodeRange> ranges(height_tile_blocks, height_tile_blocks);
  std::array<int32_t, height_tile_samples> low{};
  std::array<int32_t, height_tile_samples> high{};
  for (int block_y = 0; block_y < height_tile_blocks; ++block_y) {
    std::ranges::copy(codes.row(block_y * height_block_quads), low.begin());
    high = low;
    for (int y = 1; y <= height_block_quads; ++y) {
      const int32_t* row = &codes(0, block_y * height_block_quads + y);
      for (int x = 0; x < height_tile_samples; ++x) {
        low[x] = std::min(low[x], row[x]);
        high[x] = std::max(high[x], row[x]);
      }
    }
    for (int block_x = 0; block_x < height_tile_blocks; ++block_x) {
      const int first = block_x * height_block_quads;
      CodeRange range{low[first], high[first]};
      for (int x = first + 1; x <= first + height_block_quads; ++x) range.add({low[x], high[x]});
      ranges(block_x, block_y) = range;
    }
  }
  return ranges;
}

}  // namespace talus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus {

HWY_EXPORT(block_ranges);

Grid<CodeRange> block_ranges(const Grid<int32_t>& codes) {
  return HWY_DYNAMIC_DISPATCH(block_ranges)(codes);
}

}  // namespace talus
#endif
