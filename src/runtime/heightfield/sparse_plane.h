#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "formats/height_tile.h"
#include "runtime/heightfield/grid_span.h"

namespace talus {

inline constexpr GridSpan all_texels{{0, 0}, {height_tile_quads, height_tile_quads}};

/// A value for each texel of a tile, most of which are `T{}` and take no memory. Copies share the
/// blocks that neither has written to, and each block knows the version that last changed it.
template <class T>
class SparsePlane {
 public:
  [[nodiscard]] bool empty() const { return blocks_.empty(); }
  [[nodiscard]] uint64_t bytes() const { return blocks_.size() * sizeof(Block); }

  [[nodiscard]] T at(glm::ivec2 texel) const {
    const auto found =
        std::ranges::lower_bound(blocks_, number_of(texel / side), {}, &Held::number);
    const bool is_held = found != blocks_.end() && found->number == number_of(texel / side);
    return is_held ? found->block->cells[cell_of(texel)] : T{};
  }

  /// Calls `visit(texels, value_at)` for each block that changed after version `since`, with its
  /// part of `span`.
  template <class Visit>
  void visit_blocks(const GridSpan& span, uint64_t since, const Visit& visit) const {
    for (const Held& held : blocks_) {
      const GridSpan texels = texels_of(held.number).within(span);
      if (texels.empty() || held.block->version <= since) continue;
      visit(texels,
            [&](glm::ivec2 texel) -> const T& { return held.block->cells[cell_of(texel)]; });
    }
  }
  /// The same, calling `visit(texel, value)` for each of those texels.
  template <class Visit>
  void visit(const GridSpan& span, uint64_t since, const Visit& visit) const {
    visit_blocks(span, since, [&](const GridSpan& texels, const auto& value_at) {
      texels.each([&](glm::ivec2 texel) { visit(texel, value_at(texel)); });
    });
  }

  /// Holds the blocks that changed after version `since`.
  [[nodiscard]] GridSpan changed_since(uint64_t since) const {
    GridSpan changed;
    for (const Held& held : blocks_) {
      if (held.block->version > since) changed.add(texels_of(held.number));
    }
    return changed.within(all_texels);
  }

  /// Calls `change(texel, value)` for each texel of `span`. `version` is above 0.
  template <class Change>
  void write(const GridSpan& span, uint64_t version, const Change& change) {
    if (span.empty()) return;
    GridSpan{span.first / side, span.last / side}.each([&](glm::ivec2 place) {
      const int number = number_of(place);
      const auto found = std::ranges::lower_bound(blocks_, number, {}, &Held::number);
      const Block* old =
          found != blocks_.end() && found->number == number ? found->block.get() : nullptr;
      std::shared_ptr<Block> next;
      texels_of(number).within(span).each([&](glm::ivec2 texel) {
        const T before = old != nullptr ? old->cells[cell_of(texel)] : T{};
        T value = before;
        change(texel, value);
        if (value == before) return;
        if (!next)
          next = old != nullptr ? std::make_shared<Block>(*old) : std::make_shared<Block>();
        next->cells[cell_of(texel)] = value;
      });
      if (!next) return;
      next->version = version;
      if (old != nullptr) {
        found->block = std::move(next);
      } else {
        blocks_.insert(found, {number, std::move(next)});
      }
    });
  }

 private:
  static constexpr int side = 16;
  /// A tile's last column and row have blocks of their own.
  static constexpr int across = height_tile_quads / side + 1;

  struct Block {
    uint64_t version = 0;
    std::array<T, size_t{side} * side> cells{};
  };
  struct Held {
    int number;
    std::shared_ptr<const Block> block;
  };

  static int number_of(glm::ivec2 place) { return place.y * across + place.x; }
  static int cell_of(glm::ivec2 texel) {
    return (texel.y & (side - 1)) * side + (texel.x & (side - 1));
  }
  static GridSpan texels_of(int number) {
    const glm::ivec2 first(number % across * side, number / across * side);
    return {first, first + (side - 1)};
  }

  /// Sorted by number.
  std::vector<Held> blocks_;
};

}  // namespace talus
