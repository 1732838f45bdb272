#include "paint/finest_heights.h"

#include <algorithm>

#include "runtime/heightfield/height_tiles.h"

namespace talus::painting {
namespace {

/// About 35 MB: the rings of a few neighbouring cells.
constexpr size_t kept_height_tiles = 128;

int32_t mirrored_code(int32_t edge, int32_t inside) {
  return static_cast<int32_t>(2 * int64_t{edge} - inside);
}

/// Fills what lies outside the rectangle from `low` to `high`, but for the corners.
void extend_ground(Grid<int32_t>& codes, glm::ivec2 low, glm::ivec2 high, int apron) {
  const int side = height_tile_samples + 2 * apron;
  for (int i = 1; i <= apron; ++i) {
    const glm::ivec2 inward = glm::min(glm::ivec2(i), high - low);
    for (int y = low.y; y <= high.y; ++y) {
      if (low.x >= i)
        codes(low.x - i, y) = mirrored_code(codes(low.x, y), codes(low.x + inward.x, y));
      if (high.x + i < side) {
        codes(high.x + i, y) = mirrored_code(codes(high.x, y), codes(high.x - inward.x, y));
      }
    }
    for (int x = low.x; x <= high.x; ++x) {
      if (low.y >= i)
        codes(x, low.y - i) = mirrored_code(codes(x, low.y), codes(x, low.y + inward.y));
      if (high.y + i < side) {
        codes(x, high.y + i) = mirrored_code(codes(x, high.y), codes(x, high.y - inward.y));
      }
    }
  }
}

}  // namespace

FinestHeights::FinestHeights(std::shared_ptr<const TileStore> store)
    : store_(std::move(store)),
      layout_(heightfield_layout(store_->table(), store_->name())),
      depth_(layout_.depth()),
      tile_count_(layout_.tile_count(depth_)),
      cache_(size_t{tile_count_.x} * tile_count_.y,
             Decoded::bytes() * tile_count_.x * tile_count_.y, kept_height_tiles * Decoded::bytes(),
             [this](size_t slot) {
               const TileKey key{depth_, static_cast<int>(slot % tile_count_.x),
                                 static_cast<int>(slot / tile_count_.x)};
               return std::make_shared<const Decoded>(Decoded{read_height_tile(*store_, key)});
             }) {}

SampleWindow FinestHeights::window(TileKey key) const {
  return {layout_.south_west, layout_.spacing, glm::ivec2(key.x, key.y) * height_tile_quads,
          glm::ivec2(height_tile_samples)};
}

std::shared_ptr<const HeightTile> FinestHeights::tile(TileKey key) const {
  return cache_.get(static_cast<size_t>(key.y) * tile_count_.x + key.x);
}

void FinestHeights::read_around(TileKey key, int apron, Grid<int32_t>& codes) const {
  const glm::ivec2 first = window(key).first - apron;
  const glm::ivec2 low = glm::max(first, 0);
  const glm::ivec2 high = glm::min(first + height_tile_quads + 2 * apron, layout_.size - 1);
  const glm::ivec2 first_tile = low / height_tile_quads;
  const glm::ivec2 last_tile = (high - 1) / height_tile_quads;
  for (int row = first_tile.y; row <= last_tile.y; ++row) {
    for (int column = first_tile.x; column <= last_tile.x; ++column) {
      const auto part = tile({key.level, column, row});
      const glm::ivec2 corner = glm::ivec2(column, row) * height_tile_quads;
      const glm::ivec2 from = glm::max(low, corner);
      const glm::ivec2 to = glm::min(high, corner + height_tile_quads);
      for (int y = from.y; y <= to.y; ++y) {
        std::copy_n(&part->codes(from.x - corner.x, y - corner.y), to.x - from.x + 1,
                    &codes(from.x - first.x, y - first.y));
      }
    }
  }
  extend_ground(codes, low - first, high - first, apron);
}

}  // namespace talus::painting
