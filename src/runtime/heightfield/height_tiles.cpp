#include "runtime/heightfield/height_tiles.h"

#include <algorithm>
#include <cmath>

#include "runtime/terrain/read_tile.h"

namespace talus {
namespace {

using SharedSamples = std::shared_ptr<const HeightSamples>;

/// Returns the number of tiles.
size_t lay_out_levels(HeightTiles& tiles) {
  tiles.depth = tiles.layout.depth();
  size_t count = 0;
  for (int level = 0; level <= tiles.depth; ++level) {
    const glm::ivec2 side = tiles.layout.tile_count(level);
    tiles.levels.emplace_back(count, side.y);
    count += static_cast<size_t>(side.x) * side.y;
  }
  return count;
}

/// For a finest tile. Holes do not count.
void measure_blocks(HeightSamples& tile) {
  tile.ranges.fill([&](glm::ivec2 block) {
    HeightRange range;
    for (int y = 0; y <= height_block_quads; ++y) {
      for (int x = 0; x <= height_block_quads; ++x) {
        range.add(tile.height(block * height_block_quads + glm::ivec2(x, y)));
      }
    }
    return range;
  });
}

template <class ValueAt>
std::shared_ptr<HeightSamples> gather_samples(const HeightfieldLayout& layout, TileKey key,
                                              const ValueAt& value_at) {
  auto tile = std::make_shared<HeightSamples>();
  const int stride = layout.stride(key.level);
  const glm::ivec2 first = glm::ivec2(key.x, key.y) * height_tile_quads;
  float* out = tile->values.data();
  for (int y = 0; y < height_tile_samples; ++y) {
    for (int x = 0; x < height_tile_samples; ++x) {
      *out++ = value_at(glm::min((first + glm::ivec2(x, y)) * stride, layout.size - 1));
    }
  }
  return tile;
}

/// A caller's array, held as finest tiles. Coarser ones are made from those when asked for.
struct ArrayTiles {
  HeightTiles tiles;
  std::vector<SharedSamples> finest;

  [[nodiscard]] const SharedSamples& finest_tile(TileKey key) const {
    return finest[tiles.slot(key) - tiles.levels.back().first];
  }

  /// Under an aligned square of finest quads.
  [[nodiscard]] HeightRange range(glm::ivec2 first, int quads) const {
    if (first.x >= tiles.layout.size.x - 1 || first.y >= tiles.layout.size.y - 1) return {};
    if (quads < height_tile_quads) {
      return finest_tile(tiles.tile_over(first, tiles.depth))
          ->ranges.around(first % height_tile_quads, quads);
    }
    const int above = std::countr_zero(static_cast<unsigned>(quads / height_tile_quads));
    return tiles.range(tiles.tile_over(first, tiles.depth - above));
  }

  [[nodiscard]] SharedSamples load(TileKey key) const {
    if (key.level == tiles.depth) return finest_tile(key);
    const glm::ivec2 last_quad = tiles.layout.size - 2;
    auto tile = gather_samples(tiles.layout, key, [&](glm::ivec2 sample) {
      const TileKey under = tiles.tile_over(glm::min(sample, last_quad), tiles.depth);
      const glm::ivec2 local = sample - glm::ivec2(under.x, under.y) * height_tile_quads;
      return finest_tile(under)->values[local.y * height_tile_samples + local.x];
    });
    const int quads = height_block_quads * tiles.layout.stride(key.level);
    tile->ranges.fill([&](glm::ivec2 block) {
      return range((glm::ivec2(key.x, key.y) * height_tile_blocks + block) * quads, quads);
    });
    return tile;
  }

  void add_entry(TileKey key, const HeightRange& range, uint32_t count) {
    TileEntry& entry = tiles.index[tiles.slot(key)];
    entry = {.key = key, .count = count};
    if (range.empty()) return;
    entry.lowest = static_cast<float>(range.low);
    entry.highest = static_cast<float>(range.high);
  }

  void add_finest(TileKey key, std::span<const float> heights) {
    const HeightfieldLayout& layout = tiles.layout;
    auto tile = gather_samples(layout, key, [&](glm::ivec2 sample) {
      return heights[static_cast<size_t>(sample.y) * layout.size.x + sample.x];
    });
    measure_blocks(*tile);
    const glm::ivec2 used = layout.used_samples(key);
    uint32_t count = 0;
    for (int y = 0; y < used.y; ++y) {
      for (int x = 0; x < used.x; ++x) count += std::isnan(tile->height({x, y})) ? 0 : 1;
    }
    add_entry(key, tile->ranges.around({0, 0}, height_tile_quads), count);
    finest.push_back(std::move(tile));
  }

  void add_parent(TileKey key) {
    HeightRange range;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      if (tiles.layout.has_tile(key.child(quadrant))) range.add(tiles.range(key.child(quadrant)));
    }
    const glm::ivec2 used = tiles.layout.used_samples(key);
    add_entry(key, range, range.empty() ? 0 : used.x * used.y);
  }

  void measure_spans() {
    const glm::ivec2 size = tiles.layout.size;
    for (int quads = height_block_quads; quads <= height_tile_quads << tiles.depth; quads *= 2) {
      double span = 0;
      for (int y = 0; y < size.y - 1; y += quads) {
        for (int x = 0; x < size.x - 1; x += quads) {
          const HeightRange under = range({x, y}, quads);
          span = std::max(span, under.high - under.low);
        }
      }
      tiles.layout.spans.push_back(span);
    }
  }
};

void check_array(std::span<const float> heights, glm::ivec2 size, glm::dvec2 spacing) {
  if (std::min(size.x, size.y) < 2 || std::max(size.x, size.y) > max_heightfield_samples) {
    fail("a heightfield needs from 2 to {} samples each way, not {} x {}.", max_heightfield_samples,
         size.x, size.y);
  }
  if (heights.size() != static_cast<size_t>(size.x) * size.y) {
    fail("a heightfield of {} x {} samples was given {} heights.", size.x, size.y, heights.size());
  }
  if (!(spacing.x > 0 && spacing.y > 0 && std::isfinite(spacing.x + spacing.y))) {
    fail("a heightfield's spacing must be above zero, not {} x {}.", spacing.x, spacing.y);
  }
  const auto infinite = std::ranges::find_if(heights, [](float h) { return std::isinf(h); });
  if (infinite != heights.end()) {
    fail("height number {} is infinite. Mark holes with NaN.", infinite - heights.begin());
  }
}

}  // namespace

void BlockRanges::fill(const std::function<HeightRange(glm::ivec2)>& range_of) {
  ranges_.fill({});
  for (int y = 0; y < height_tile_blocks; ++y) {
    for (int x = 0; x < height_tile_blocks; ++x) {
      const HeightRange range = range_of({x, y});
      glm::ivec2 square(x, y);
      for (int side = height_tile_blocks; side > 0; side /= 2, square /= 2) {
        ranges_[position(side, square)].add(range);
      }
    }
  }
}

SharedSamples to_samples(const HeightTile& tile, double step, bool finest) {
  auto samples = std::make_shared<HeightSamples>();
  const int32_t base = std::ranges::min(tile.codes.values());
  samples->base = base;
  samples->step = step;
  std::ranges::transform(tile.codes.values(), samples->values.begin(),
                         [&](int32_t code) { return static_cast<float>(int64_t{code} - base); });
  const std::span<const uint8_t> holes = tile.holes.values();
  for (size_t i = 0; i < holes.size(); ++i) {
    if (holes[i] != 0) samples->values[i] = std::numeric_limits<float>::quiet_NaN();
  }
  if (finest && !holes.empty()) {
    measure_blocks(*samples);
  } else {
    samples->ranges.fill([&](glm::ivec2 block) {
      const CodeRange codes = tile.ranges(block.x, block.y);
      return HeightRange{codes.low * step, codes.high * step};
    });
  }
  return samples;
}

HeightTile read_height_tile(const TileStore& store, TileKey key) {
  return read_tile(store, Layer::height, key, decode_height_tile);
}

HeightTiles stored_height_tiles(const std::shared_ptr<const TileStore>& store) {
  const std::string name = store->name();
  HeightTiles tiles;
  tiles.layout = heightfield_layout(store->table(), name);
  tiles.index = store->index(Layer::height);
  const size_t count = lay_out_levels(tiles);
  const auto in_layout = [&](const TileEntry& entry) { return tiles.layout.has_tile(entry.key); };
  if (tiles.index.size() != count || !std::ranges::all_of(tiles.index, in_layout) ||
      tiles.layout.spans.empty()) {
    fail(
        "{}: the heightfield's {} tiles are not the {} that its size needs. The archive is "
        "damaged; bake it again.",
        name, tiles.index.size(), count);
  }
  tiles.load = [store, step = tiles.layout.step, depth = tiles.depth](TileKey key) {
    return to_samples(read_height_tile(*store, key), step, key.level == depth);
  };
  return tiles;
}

HeightTiles array_height_tiles(std::span<const float> heights, glm::ivec2 size,
                               glm::dvec2 spacing) {
  check_array(heights, size, spacing);
  const auto array = std::make_shared<ArrayTiles>();
  HeightTiles& tiles = array->tiles;
  tiles.layout = {.spacing = spacing, .size = size};
  tiles.index.resize(lay_out_levels(tiles));
  for (int level = tiles.depth; level >= 0; --level) {
    const glm::ivec2 count = tiles.layout.tile_count(level);
    for (int x = 0; x < count.x; ++x) {
      for (int y = 0; y < count.y; ++y) {
        if (level == tiles.depth) {
          array->add_finest({level, x, y}, heights);
        } else {
          array->add_parent({level, x, y});
        }
      }
    }
  }
  array->measure_spans();
  HeightTiles result = tiles;
  result.load = [array](TileKey key) { return array->load(key); };
  return result;
}

}  // namespace talus
