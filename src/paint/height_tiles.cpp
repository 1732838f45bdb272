#include "paint/height_tiles.h"

#include <algorithm>

#include "core/fail.h"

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

HeightTiles::HeightTiles(std::shared_ptr<const TileStore> store)
    : store_(std::move(store)),
      layout_(heightfield_layout(store_->table(), store_->path().string())) {}

SampleWindow HeightTiles::window(TileKey key) const {
  return {layout_.south_west, layout_.spacing, glm::ivec2(key.x, key.y) * height_tile_quads,
          glm::ivec2(height_tile_samples)};
}

Bytes HeightTiles::bytes(TileKey key) const {
  std::optional<Bytes> bytes = store_->read(Layer::height, key);
  if (!bytes) {
    fail("{}: height tile {} is missing. Bake it again.", store_->path().string(), to_string(key));
  }
  return std::move(*bytes);
}

std::shared_ptr<const HeightTile> HeightTiles::tile(TileKey key) const {
  {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(kept_, [&](const auto& kept) { return kept.first == key; });
    if (found != kept_.end()) {
      kept_.splice(kept_.begin(), kept_, found);
      return found->second;
    }
  }
  const Bytes encoded = bytes(key);
  std::shared_ptr<const HeightTile> decoded;
  try {
    decoded = std::make_shared<const HeightTile>(decode_height_tile(encoded));
  } catch (const Error& error) {
    fail("{}: height tile {}: {}. Bake it again.", store_->path().string(), to_string(key),
         error.what());
  }
  const std::lock_guard lock(mutex_);
  kept_.emplace_front(key, decoded);
  if (kept_.size() > kept_height_tiles) kept_.pop_back();
  return decoded;
}

void HeightTiles::read_around(TileKey key, int apron, Grid<int32_t>& codes) const {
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
