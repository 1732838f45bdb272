#include "talus/runtime/patch_sources.h"

#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "runtime/selection/placed_heightfield.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

/// The water's window is this many root nodes wide. The eye is always in the middle two.
constexpr int window_roots = 8;
constexpr int narrowest_water_root = 128;
constexpr int widest_water_root = 1 << 24;

double own_largest_span(const Terrain& terrain, const PatchNode& node) {
  return ground_node_span(terrain.data().need_heightfield().now(), terrain.placement(), node);
}

}  // namespace

double ground_node_span(const GroundSnapshot& ground, const Placement& placement,
                        const PatchNode& node) {
  const HeightTiles& tiles = ground.field().tiles();
  // A node narrower than a block of its tile has that block's range.
  const int blocks = std::max(node.size / height_block_quads, 1 << std::min(node.lod, tiles.depth));
  const size_t item = std::countr_zero(static_cast<unsigned>(blocks));
  const HeightRange all = ground.range({});
  const double rounding = all.empty() ? 0 : 0x1p-22 * std::max(-all.low, all.high);
  return placement.scale.z * (ground.span(item) + rounding);
}

PatchGrid heightfield_grid(const Terrain& terrain) {
  const HeightfieldLayout& layout = terrain.data().need_heightfield().tiles().layout;
  return {.origin = terrain.placement().to_world({layout.south_west, 0}),
          .spacing = layout.spacing * glm::dvec2(terrain.placement().scale),
          .quads = layout.size - 1};
}

HeightRange node_heights(const Terrain& terrain, const BlockRanges& ranges, const PatchNode& node) {
  const int shift = std::min(node.lod, terrain.data().heightfield->tiles().depth);
  const HeightRange& own = ranges.around((node.first >> shift) & (height_tile_quads - 1),
                                         std::min(node.size >> shift, height_tile_quads));
  const Placement& placement = terrain.placement();
  return {placement.offset.z + buffered_height(placement, own.low),
          placement.offset.z + buffered_height(placement, own.high)};
}

double largest_node_span(const Terrain& terrain, std::span<const Terrain> neighbours,
                         const PatchNode& node) {
  double span = own_largest_span(terrain, node);
  for (const Terrain& other : neighbours) span = std::max(span, own_largest_span(other, node));
  return span;
}

HeightfieldSource::HeightfieldSource(Terrain terrain, std::span<const Terrain> neighbours)
    : terrain_(std::move(terrain)),
      neighbours_(neighbours.begin(), neighbours.end()),
      seams_(heightfield_seams(terrain_, neighbours)) {}

PatchGrid HeightfieldSource::grid() const { return heightfield_grid(terrain_); }

HeightRange HeightfieldSource::heights(const PatchNode& node) const {
  const Heightfield& field = *terrain_.data().heightfield;
  const TileKey key = tile_of(field.tiles(), node);
  if (field.now().range(key).empty()) return {};
  return node_heights(terrain_, field.tile(key)->ranges, node);
}

double HeightfieldSource::largest_span(const PatchNode& node) const {
  return largest_node_span(terrain_, neighbours_, node);
}

double HeightfieldSource::height(const PatchNode& node, glm::ivec2 sample) const {
  const Heightfield& field = *terrain_.data().heightfield;
  const TileKey key = tile_of(field.tiles(), node);
  const double own = field.tile(key)->height(texel_of(field.tiles(), key, sample));
  return terrain_.placement().offset.z + buffered_height(terrain_.placement(), own);
}

WaterSource::WaterSource(WaterOptions options) : options_(std::move(options)) {
  const double root = options_.reach / options_.spacing / (window_roots / 2.0 - 1);
  if (!(options_.spacing > 0 && root > 0 && root <= widest_water_root &&
        options_.wave_height >= 0 && std::isfinite(options_.level + options_.wave_height))) {
    fail(
        "water needs a finite level, a wave height that is not negative, a spacing above zero, "
        "and a reach above zero and of at most {} times the spacing.",
        widest_water_root * (window_roots / 2 - 1));
  }
  grid_.spacing = glm::dvec2(options_.spacing);
  grid_.widest_node =
      std::max(static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::ceil(root)))),
               narrowest_water_root);
  grid_.quads = glm::ivec2(grid_.widest_node * window_roots);
  follow({0, 0, 0});
  if (options_.surface)
    whole_ = options_.surface->height_range({glm::dvec2(-INFINITY), glm::dvec2(INFINITY)});
}

void WaterSource::follow(const glm::dvec3& eye) {
  const double step = grid_.widest_node * options_.spacing;
  grid_.origin = (glm::round(glm::dvec2(eye) / step) - window_roots / 2.0) * step;
}

HeightRange WaterSource::heights(const PatchNode& node) const {
  HeightRange still = whole_;
  if (options_.surface) {
    const glm::dvec2 first = grid_.origin + grid_.spacing * glm::dvec2(node.first);
    const Box2 box{first, first + grid_.spacing * static_cast<double>(node.size)};
    if (options_.surface->height_range(box).empty()) return {};
    // A vertex on land takes the height of the nearest water, which is within the box's diagonal.
    still = options_.surface->height_range(box.grown(glm::length(box.size())));
  }
  return {still.low + options_.level - options_.wave_height,
          still.high + options_.level + options_.wave_height};
}

double WaterSource::largest_span(const PatchNode& /*node*/) const {
  return (whole_.empty() ? 0 : whole_.high - whole_.low) + 2 * options_.wave_height;
}

double WaterSource::height(const PatchNode& /*node*/, glm::ivec2 sample) const {
  const glm::dvec2 point = grid_.origin + grid_.spacing * glm::dvec2(sample);
  const double still =
      options_.level +
      (options_.surface ? options_.surface->height_near(point, INFINITY).value_or(0) : 0);
  if (!options_.waves) return still;
  return still + std::clamp(options_.waves(point), -options_.wave_height, options_.wave_height);
}

}  // namespace talus
