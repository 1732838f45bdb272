#include "export/engines/block_reader.h"

#include <cmath>

#include "core/fail.h"
#include "runtime/heightfield/height_tiles.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

/// The exported columns, or rows, that lie over one column or row of the archive's tiles.
struct TileStretch {
  int tile = 0;
  /// Where they start in the block.
  int first = 0;
  /// For each, the tile's sample at or before it, and how far it is towards the next.
  std::vector<int> before;
  std::vector<double> part;

  [[nodiscard]] int count() const { return static_cast<int>(before.size()); }
  [[nodiscard]] int after(int i) const { return before[i] + static_cast<int>(part[i] > 0); }
  [[nodiscard]] uint16_t share(int i) const { return std::lround(part[i] * 256); }
};

std::vector<TileStretch> stretches_of(int first, int count, int last_exported, double ratio,
                                      int last_source) {
  std::vector<TileStretch> stretches;
  for (int i = 0; i < count; ++i) {
    const double exact = std::min<double>(std::min(first + i, last_exported) * ratio, last_source);
    const double at = std::abs(exact - std::round(exact)) < 1e-7 ? std::round(exact) : exact;
    // A shared border comes from the tile that is open already.
    if (stretches.empty() || at > (stretches.back().tile + 1) * height_tile_quads) {
      stretches.push_back({std::min(static_cast<int>(at), last_source - 1) / height_tile_quads, i});
    }
    TileStretch& stretch = stretches.back();
    stretch.before.push_back(static_cast<int>(at) - stretch.tile * height_tile_quads);
    stretch.part.push_back(at - std::floor(at));
  }
  return stretches;
}

/// Copies the samples of a tile that is not resampled. Its columns run on, and then repeat.
template <class From, class To, class Convert>
void copy_samples(const Grid<From>& tile, const TileStretch& xs, const TileStretch& ys,
                  Grid<To>& block, Convert convert) {
  const int distinct = xs.before.back() - xs.before.front() + 1;
  for (int y = 0; y < ys.count(); ++y) {
    const From* from = &tile(xs.before[0], ys.before[y]);
    To* to = &block(xs.first, ys.first + y);
    std::transform(from, from + distinct, to, convert);
    std::fill(to + distinct, to + xs.count(), to[distinct - 1]);
  }
}

void resample_heights(const HeightTile& tile, double step, const TileStretch& xs,
                      const TileStretch& ys, SampleBlock& block) {
  for (int y = 0; y < ys.count(); ++y) {
    const int south = ys.before[y];
    const int north = ys.after(y);
    for (int x = 0; x < xs.count(); ++x) {
      const int west = xs.before[x];
      const int east = xs.after(x);
      block.heights(xs.first + x, ys.first + y) = static_cast<float>(
          step * height_in_quad<double>(tile.codes(west, south), tile.codes(east, south),
                                        tile.codes(west, north), tile.codes(east, north),
                                        xs.part[x], ys.part[y]));
      block.gaps(xs.first + x, ys.first + y) = static_cast<uint8_t>(
          tile.is_hole(xs.part[x] < 0.5 ? west : east, ys.part[y] < 0.5 ? south : north));
    }
  }
}

void resample_weights(const SplatTile& tile, const TileStretch& xs, const TileStretch& ys,
                      SampleBlock& block) {
  std::vector<uint16_t> shares(xs.count());
  for (int x = 0; x < xs.count(); ++x) shares[x] = xs.share(x);
  Bytes row(SplatTile::side);
  Bytes west(xs.count());
  Bytes east(xs.count());
  for (int y = 0; y < ys.count(); ++y) {
    WeightBlender northwards(std::vector(SplatTile::side, ys.share(y)));
    WeightBlender eastwards(shares);
    for (size_t layer = 0; layer < tile.layers.size(); ++layer) {
      const Grid<uint8_t>& weights = tile.layers[layer];
      if (weights.empty()) continue;
      northwards.blend_layer(&weights(0, ys.before[y]), &weights(0, ys.after(y)), row.data());
      for (int x = 0; x < xs.count(); ++x) {
        west[x] = row[xs.before[x]];
        east[x] = row[xs.after(x)];
      }
      eastwards.blend_layer(west.data(), east.data(),
                            &block.weights[layer](xs.first, ys.first + y));
    }
  }
}

SampleBlock blank_block(const SampleRect& rect, const Splatmaps* splat) {
  SampleBlock block{rect, {rect.size.x, rect.size.y}, {rect.size.x, rect.size.y}};
  if (splat != nullptr) block.weights.assign(splat->layers().size(), block.gaps);
  return block;
}

void mark_padding(glm::ivec2 terrain_size, SampleBlock& block) {
  const glm::ivec2 inside = glm::clamp(terrain_size - block.rect.first, {0, 0}, block.rect.size);
  for (int y = 0; y < block.rect.size.y; ++y) {
    std::ranges::fill(block.gaps.row(y).subspan(y < inside.y ? inside.x : 0), 1);
  }
}

}  // namespace

void WeightBlender::blend_layer(const uint8_t* first, const uint8_t* second, uint8_t* blended) {
  const uint16_t* shares = shares_.data();
  uint16_t* carry = carry_.data();
  for (size_t x = 0, count = shares_.size(); x < count; ++x) {
    const auto sum =
        static_cast<uint16_t>(carry[x] + first[x] * (256 - shares[x]) + second[x] * shares[x]);
    blended[x] = sum >> 8;
    carry[x] = sum & 255;
  }
}

BlockReader::BlockReader(std::shared_ptr<const TileStore> store, std::optional<glm::dvec2> spacing,
                         InventedGround invented, const Compass& compass)
    : store_(std::move(store)),
      compass_(compass),
      source_(heightfield_layout(store_->table(), store_->name())),
      unturned_(source_),
      invented_(invented) {
  if (spacing && *spacing != source_.spacing) {
    const glm::dvec2 size =
        glm::floor(glm::dvec2(source_.size - 1) * source_.spacing / *spacing + 1e-7) + 1.0;
    if (!(std::min(size.x, size.y) >= 2 && std::max(size.x, size.y) <= 1 << 18)) {
      fail("{}: --spacing {} gives {:.0f} x {:.0f} samples, but an export has 2 to {} a side.",
           store_->name(), spacing->x, size.x, size.y, 1 << 18);
    }
    unturned_.spacing = *spacing;
    unturned_.size = size;
  }
  grid_ = compass.turned(unturned_);
  CodeRange range{max_height_code, -max_height_code};
  const HeightTile root = read_height_tile(*store_, {});
  for (const CodeRange block : root.ranges.values()) range.add(block);
  height_range_ = glm::dvec2(range.low, range.high) * source_.step;
  for (const TileEntry& tile : store_->index(Layer::height)) {
    const glm::uvec2 used =
        source_.has_tile(tile.key) ? source_.used_samples(tile.key) : glm::ivec2(0);
    has_holes_ = has_holes_ || tile.count < used.x * used.y;
  }
}

SampleBlock BlockReader::read(const SampleRect& rect, const Splatmaps* splat,
                              const RunOptions& run) const {
  if (!compass_.turns()) return read_unturned(rect, splat, run);
  const auto unturned = [this, back = compass_.inverse()](glm::ivec2 sample) {
    return back.turned_cell(glm::min(sample, grid_.size - 1), grid_.size);
  };
  const glm::ivec2 first = glm::min(unturned(rect.first), unturned(rect.end() - 1));
  const glm::ivec2 last = glm::max(unturned(rect.first), unturned(rect.end() - 1));
  const SampleBlock stored = read_unturned({first, last - first + 1}, splat, run);
  SampleBlock block = blank_block(rect, splat);
  parallel_for(rect.size.y, run, [&](size_t row) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < rect.size.x; ++x) {
      const glm::ivec2 from = unturned(rect.first + glm::ivec2(x, y)) - first;
      block.heights(x, y) = stored.heights(from.x, from.y);
      block.gaps(x, y) = stored.gaps(from.x, from.y);
      for (size_t layer = 0; layer < block.weights.size(); ++layer)
        block.weights[layer](x, y) = stored.weights[layer](from.x, from.y);
    }
  });
  mark_padding(grid_.size, block);
  return block;
}

SampleBlock BlockReader::read_unturned(const SampleRect& rect, const Splatmaps* splat,
                                       const RunOptions& run) const {
  SampleBlock block = blank_block(rect, splat);
  const auto along = [&](int axis) {
    return stretches_of(rect.first[axis], rect.size[axis], unturned_.size[axis] - 1,
                        unturned_.spacing[axis] / source_.spacing[axis], source_.size[axis] - 1);
  };
  const std::vector<TileStretch> columns = along(0);
  const std::vector<TileStretch> rows = along(1);
  parallel_for(columns.size() * rows.size(), run, [&](size_t i) {
    const TileStretch& xs = columns[i % columns.size()];
    const TileStretch& ys = rows[i / columns.size()];
    const TileKey key{source_.depth(), xs.tile, ys.tile};
    HeightTile heights = read_height_tile(*store_, key);
    // A tile never has both.
    if (invented_ == InventedGround::as_gaps && !heights.invented.empty())
      heights.holes = std::move(heights.invented);
    const std::optional<SplatTile> painted = splat != nullptr ? splat->read(key) : SplatTile{};
    if (!painted || painted->layers.size() != block.weights.size()) {
      fail("{}: splat tile {} is missing or damaged. Paint the terrain again.", store_->name(),
           to_string(key));
    }
    if (is_resampled()) {
      resample_heights(heights, source_.step, xs, ys, block);
      resample_weights(*painted, xs, ys, block);
      return;
    }
    copy_samples(heights.codes, xs, ys, block.heights,
                 [step = source_.step](int32_t code) { return static_cast<float>(code * step); });
    if (!heights.holes.empty()) copy_samples(heights.holes, xs, ys, block.gaps, std::identity());
    for (size_t layer = 0; layer < block.weights.size(); ++layer) {
      if (painted->layers[layer].empty()) continue;
      copy_samples(painted->layers[layer], xs, ys, block.weights[layer], std::identity());
    }
  });
  mark_padding(unturned_.size, block);
  return block;
}

}  // namespace talus
