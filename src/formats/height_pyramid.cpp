#include "formats/height_pyramid.h"

#include <cmath>
#include <glm/common.hpp>

#include "core/rounding.h"
#include "formats/number_plane.h"

namespace talus {
namespace {

constexpr int last_tile_sample = height_tile_quads;
constexpr int half_tile_quads = height_tile_quads / 2;
/// The four children of a tile, side by side.
constexpr int brood_samples = 2 * height_tile_quads + 1;

template <class T>
Grid<T> cut_tile(const Grid<T>& window, glm::ivec2 first, glm::ivec2 used) {
  Grid<T> tile(height_tile_samples, height_tile_samples);
  for (int y = 0; y < used.y; ++y) std::copy_n(&window(first.x, first.y + y), used.x, &tile(0, y));
  repeat_last_samples(tile, used);
  return tile;
}

void drop_if_blank(Grid<uint8_t>& mask) {
  if (std::ranges::count(mask.values(), 1) == 0) mask = {};
}

HeightRing ring_around(const HeightfieldLayout& layout, const HeightWindow& window,
                       glm::ivec2 first, glm::ivec2 used) {
  const auto code = [&](glm::ivec2 sample) {
    return window.codes(sample.x - window.first.x, sample.y - window.first.y);
  };
  const auto beyond = [&](glm::ivec2 sample, glm::ivec2 outwards) {
    const glm::ivec2 next = sample + outwards;
    if (next == glm::clamp(next, glm::ivec2(0), layout.size - 1)) return code(next);
    return std::clamp(2 * code(sample) - code(sample - outwards), -max_height_code,
                      max_height_code);
  };
  const glm::ivec2 last = first + used - 1;
  HeightRing ring;
  for (int y = first.y; y <= last.y; ++y) {
    ring[0].push_back(beyond({first.x, y}, {-1, 0}));
    ring[2].push_back(beyond({last.x, y}, {1, 0}));
  }
  for (int x = first.x; x <= last.x; ++x) {
    ring[1].push_back(beyond({x, first.y}, {0, -1}));
    ring[3].push_back(beyond({x, last.y}, {0, 1}));
  }
  return ring;
}

Grid<CodeRange> halved_ranges(const Grid<CodeRange>& ranges) {
  Grid<CodeRange> half(ranges.width() / 2, ranges.height() / 2);
  for (int y = 0; y < half.height(); ++y) {
    for (int x = 0; x < half.width(); ++x) {
      half(x, y) = ranges(2 * x, 2 * y);
      for (int i = 1; i < 4; ++i) half(x, y).add(ranges(2 * x + (i & 1), 2 * y + (i >> 1)));
    }
  }
  return half;
}

CodeRange whole_range(const Grid<CodeRange>& ranges) {
  CodeRange whole = ranges(0, 0);
  for (const CodeRange range : ranges.values()) whole.add(range);
  return whole;
}

int32_t widest_span(const Grid<CodeRange>& ranges) {
  int32_t span = 0;
  for (const CodeRange range : ranges.values()) span = std::max(span, range.high - range.low);
  return span;
}

TileEntry entry_of(const HeightfieldLayout& layout, TileKey key, const HeightTile& tile,
                   double error) {
  const glm::ivec2 used = layout.used_samples(key);
  auto count = static_cast<uint32_t>(used.x * used.y);
  for (int y = 0; y < used.y && !tile.holes.empty(); ++y) {
    count -= std::ranges::count(tile.holes.row(y).first(used.x), 1);
  }
  const CodeRange range = whole_range(tile.ranges);
  return {.key = key,
          .error = float_above(error),
          .edge = static_cast<float>(std::sqrt(layout.spacing.x * layout.spacing.y) *
                                     layout.stride(key.level)),
          .lowest = float_below(range.low * layout.step),
          .highest = float_above(range.high * layout.step),
          .count = count};
}

/// One grid of the children's samples. `part` gives a child's grid, where empty means zeros.
template <class T, class Part>
Grid<T> join_children(const std::array<const HeightNode*, 4>& children, Part part) {
  Grid<T> brood(brood_samples, brood_samples);
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (children[quadrant] == nullptr) continue;
    const Grid<T>& grid = part(*children[quadrant]);
    for (int y = 0; y < grid.height(); ++y) {
      std::ranges::copy(grid.row(y), &brood((quadrant & 1) * height_tile_quads,
                                            (quadrant >> 1) * height_tile_quads + y));
    }
  }
  repeat_last_samples(brood, {children[1] != nullptr ? brood_samples : height_tile_samples,
                              children[2] != nullptr ? brood_samples : height_tile_samples});
  return brood;
}

template <class T>
Grid<T> every_other_sample(const Grid<T>& brood) {
  Grid<T> tile(height_tile_samples, height_tile_samples);
  for (int y = 0; y < height_tile_samples; ++y) {
    const T* from = &brood(0, 2 * y);
    T* to = &tile(0, y);
    for (size_t x = 0; x < height_tile_samples; ++x) to[x] = from[2 * x];
  }
  return tile;
}

/// A tent filter. On the border it runs along the border alone, which the neighbour shares.
Grid<OctNormal> average_normals(const Grid<OctNormal>& brood, glm::ivec2 used) {
  Grid<OctNormal> normals(height_tile_samples, height_tile_samples);
  std::array<uint16_t, size_t{2} * brood_samples> sums{};
  for (int y = 0; y < used.y; ++y) {
    const int reach_y = y == 0 || y == last_tile_sample ? 0 : 1;
    const auto bytes_of_row = [&](int row) { return &brood(0, row).x; };
    const uint8_t* south = bytes_of_row(2 * y - reach_y);
    const uint8_t* middle = bytes_of_row(2 * y);
    const uint8_t* north = bytes_of_row(2 * y + reach_y);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = south[i] + 2 * middle[i] + north[i];
    const auto filter = [&](int i, int reach) {
      return static_cast<uint8_t>((sums[i - reach] + 2 * sums[i] + sums[i + reach] + 8) >> 4);
    };
    OctNormal* row = &normals(0, y);
    for (int x = 1; x < last_tile_sample; ++x) row[x] = {filter(4 * x, 2), filter(4 * x + 1, 2)};
    for (const int x : {0, last_tile_sample}) row[x] = {filter(4 * x, 0), filter(4 * x + 1, 0)};
  }
  repeat_last_samples(normals, used);
  return normals;
}

/// The largest gap, in codes, between the children's triangles and the parent's over `quads` whole
/// quads. There they nest, so the gap is largest at the middle of one of the parent's edges.
double gap_over_whole_quads(const Grid<int32_t>& brood, glm::ivec2 quads) {
  int32_t twice = 0;
  const auto scan = [&](const int32_t* from, const int32_t* middle, const int32_t* to,
                        size_t count) {
    for (size_t x = 0; x < 2 * count; x += 2) {
      twice = std::max(twice, std::abs(2 * middle[x] - from[x] - to[x]));
    }
  };
  for (int y = 0; y <= 2 * quads.y; y += 2) {
    scan(&brood(0, y), &brood(1, y), &brood(2, y), quads.x);
    if (y == 2 * quads.y) break;
    scan(&brood(0, y), &brood(0, y + 1), &brood(0, y + 2), quads.x + 1);
    scan(&brood(0, y), &brood(1, y + 1), &brood(2, y + 2), quads.x);
  }
  return twice / 2.0;
}

/// The same for a quad that the terrain's edge makes narrow. Its children's quads differ in size,
/// so the gap may also be largest where its diagonal crosses their sides.
double gap_over_narrow_quad(const HeightfieldLayout& layout, TileKey key,
                            const Grid<int32_t>& brood, glm::ivec2 quad) {
  const auto surface = [&](glm::ivec2 corner, int side, glm::dvec2 part) {
    const glm::ivec2 at = 2 * quad + corner;
    return height_in_quad<double>(brood(at.x, at.y), brood(at.x + side, at.y),
                                  brood(at.x, at.y + side), brood(at.x + side, at.y + side), part.x,
                                  part.y);
  };
  const glm::dvec2 width = layout.finest_sample(key, quad + 1) - layout.finest_sample(key, quad);
  const glm::dvec2 middle =
      glm::min(static_cast<double>(layout.stride(key.level + 1)) / width, 1.0);
  const auto gap_at = [&](glm::dvec2 part) {
    const glm::ivec2 child(part.x > middle.x, part.y > middle.y);
    const glm::dvec2 from = middle * glm::dvec2(child);
    const glm::dvec2 to = glm::max(middle, glm::dvec2(child));
    return std::abs(surface({0, 0}, 2, part) - surface(child, 1, (part - from) / (to - from)));
  };
  double gap = std::max(gap_at(glm::dvec2(middle.x)), gap_at(glm::dvec2(middle.y)));
  for (const double east : {0.0, middle.x, 1.0}) {
    for (const double north : {0.0, middle.y, 1.0}) gap = std::max(gap, gap_at({east, north}));
  }
  return gap;
}

double gap_to_children(const HeightfieldLayout& layout, TileKey key, const Grid<int32_t>& brood) {
  const glm::ivec2 quads = layout.used_samples(key) - 1;
  const glm::ivec2 whole = (layout.finest_sample(key, quads) - layout.finest_sample(key, {0, 0})) /
                           layout.stride(key.level);
  double gap = gap_over_whole_quads(brood, whole);
  for (int y = 0; y < quads.y; ++y) {
    for (int x = y < whole.y ? whole.x : 0; x < quads.x; ++x) {
      gap = std::max(gap, gap_over_narrow_quad(layout, key, brood, {x, y}));
    }
  }
  return gap;
}

/// Blocks beyond the terrain keep the range of the samples that are repeated there.
Grid<CodeRange> ranges_from_children(const std::array<const HeightNode*, 4>& children,
                                     const Grid<int32_t>& codes) {
  constexpr int half = half_tile_quads / height_block_quads;
  Grid<CodeRange> ranges = block_ranges(codes);
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (children[quadrant] == nullptr) continue;
    const Grid<CodeRange> finer = halved_ranges(children[quadrant]->heights.ranges);
    for (int y = 0; y < half; ++y) {
      std::ranges::copy(finer.row(y), &ranges((quadrant & 1) * half, (quadrant >> 1) * half + y));
    }
  }
  return ranges;
}

}  // namespace

HeightNode make_finest_node(const HeightfieldLayout& layout, TileKey key,
                            const HeightWindow& window) {
  const glm::ivec2 first = layout.finest_sample(key, {0, 0});
  const glm::ivec2 used = layout.used_samples(key);
  HeightNode node;
  HeightTile& tile = node.heights;
  tile.codes = cut_tile(window.codes, first - window.first, used);
  if (!window.holes.empty()) tile.holes = cut_tile(window.holes, first - window.first, used);
  drop_if_blank(tile.holes);
  if (!window.invented.empty())
    tile.invented = cut_tile(window.invented, first - window.first, used);
  drop_if_blank(tile.invented);
  tile.ranges = block_ranges(tile.codes);
  node.entry = entry_of(layout, key, tile, layout.step / 2);
  node.normals =
      finest_normals(tile, node.ring.emplace(ring_around(layout, window, first, used)), layout);
  for (Grid<CodeRange> ranges = tile.ranges; !ranges.empty(); ranges = halved_ranges(ranges)) {
    node.spans.push_back(widest_span(ranges));
  }
  return node;
}

HeightNode make_parent_node(const HeightfieldLayout& layout, TileKey key,
                            const std::array<const HeightNode*, 4>& children) {
  HeightNode node;
  node.spans.resize(children[0]->spans.size());
  double error = 0;
  bool any_holes = false;
  bool any_ground = false;
  for (const HeightNode* child : children) {
    if (child == nullptr) continue;
    error = std::max<double>(error, child->entry.error);
    any_holes |= !child->heights.holes.empty();
    any_ground |= child->entry.count > 0;
    std::ranges::transform(node.spans, child->spans, node.spans.begin(), std::ranges::max);
  }

  HeightTile& tile = node.heights;
  const Grid<int32_t> brood = join_children<int32_t>(
      children, [](const HeightNode& child) -> auto& { return child.heights.codes; });
  tile.codes = every_other_sample(brood);
  if (any_holes) {
    tile.holes = every_other_sample(join_children<uint8_t>(
        children, [](const HeightNode& child) -> auto& { return child.heights.holes; }));
    drop_if_blank(tile.holes);
  }
  tile.ranges = ranges_from_children(children, tile.codes);
  node.normals =
      average_normals(join_children<OctNormal>(
                          children, [](const HeightNode& child) -> auto& { return child.normals; }),
                      layout.used_samples(key));
  node.entry =
      entry_of(layout, key, tile, error + gap_to_children(layout, key, brood) * layout.step);
  if (any_ground) node.entry.count = std::max(node.entry.count, 1U);
  const CodeRange range = whole_range(tile.ranges);
  node.spans.push_back(range.high - range.low);
  return node;
}

void describe_heightfield(HeightfieldLayout layout, const HeightNode* root, LayerInfo& heights,
                          LayerInfo& normals) {
  heights.extent = layout.extent();
  layout.spans.clear();
  if (root != nullptr) {
    const CodeRange range = whole_range(root->heights.ranges);
    heights.lowest = range.low * layout.step;
    heights.highest = range.high * layout.step;
    for (const int32_t span : root->spans) layout.spans.push_back(span * layout.step);
  }
  heights.root = normals.root = layout.root();
  heights.details = normals.details = encode_heightfield_layout(layout);
}

}  // namespace talus
