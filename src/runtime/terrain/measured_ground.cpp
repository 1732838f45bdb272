#include "runtime/terrain/measured_ground.h"

#include <algorithm>
#include <cmath>

#include "core/globe.h"
#include "runtime/terrain/terrain_data.h"
#include "store/tile_store.h"

namespace talus {
namespace {

/// `at` is the way across the quad. Beside a gap the height is that of the triangle, which may be
/// whole.
double blended_height(const Grid<float>& heights, glm::ivec2 quad, glm::dvec2 at) {
  const double south_west = heights(quad.x, quad.y);
  const double south_east = heights(quad.x + 1, quad.y);
  const double north_west = heights(quad.x, quad.y + 1);
  const double north_east = heights(quad.x + 1, quad.y + 1);
  const double height = glm::mix(glm::mix(south_west, south_east, at.x),
                                 glm::mix(north_west, north_east, at.x), at.y);
  if (!std::isnan(height)) return height;
  return height_in_quad(south_west, south_east, north_west, north_east, at.x, at.y);
}

/// The mesh tiles that have no children, without those that only surround a globe's data.
std::vector<TileEntry> leaves_on_extent(const Terrain& terrain) {
  const std::span<const TileEntry> index = terrain.index();
  const TerrainTable& table = terrain.table();
  const auto is_on_extent = [&](TileKey key) {
    if (table.frame != Frame::globe) return true;
    Box2 box = tile_box(globe::root(), key);
    const double turns = 360 * std::round((table.extent.centre().x - box.centre().x) / 360);
    box.low.x += turns;
    box.high.x += turns;
    return box.intersects(table.extent);
  };
  std::vector<TileEntry> leaves;
  for (const TileEntry& entry : index) {
    bool is_leaf = true;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      if (std::ranges::binary_search(index, entry.key.child(quadrant), {}, &TileEntry::key))
        is_leaf = false;
    }
    if (is_leaf && is_on_extent(entry.key)) leaves.push_back(entry);
  }
  return leaves;
}

}  // namespace

MeasuredGround::MeasuredGround(std::shared_ptr<const TileStore> store, uint64_t cache_bytes)
    : terrain_(Terrain::open(std::move(store), {.cache_bytes = cache_bytes})) {
  if (terrain_.surface() != Layer::height) return;
  layout_ = terrain_.data().heightfield->tiles().layout;
  keeps_invented_ = std::ranges::any_of(
      table().layers.at(Layer::height).source_settings,
      [](const std::string& setting) { return setting.starts_with("outside-height="); });
  const size_t tiles = terrain_.index().size();
  cache_.emplace(tiles, tiles * height_tile_samples * height_tile_samples * sizeof(float),
                 cache_bytes, [this](size_t slot) { return load(terrain_.index()[slot].key); });
}

double MeasuredGround::spacing() const {
  if (layout_) return std::min(layout_->spacing.x, layout_->spacing.y);
  const std::vector<TileEntry> leaves = leaves_on_extent(terrain_);
  std::vector<float> edges;
  double triangles = 0;
  for (const TileEntry& entry : leaves) {
    triangles += entry.count;
    if (entry.edge > 0 && entry.key.level == leaves.back().key.level) edges.push_back(entry.edge);
  }
  if (edges.empty()) return 1;
  std::ranges::sort(edges);
  const double by_edges = edges[edges.size() / 2] / 2;
  // A small globe's tiles are mostly invented ground, whose long edges say nothing of its detail.
  const Box2& extent = table().extent;
  if (table().frame != Frame::globe) return by_edges;
  const glm::dvec2 metres = extent.size() * globe::degree_size(extent.centre().y);
  const double by_area = std::sqrt(metres.x * metres.y / triangles);
  return by_area > 0 ? std::min(by_edges, by_area) : by_edges;
}

double MeasuredGround::error() const {
  double largest = 0;
  if (layout_) return largest;
  for (const TileEntry& entry : leaves_on_extent(terrain_))
    largest = std::max<double>(largest, entry.error);
  return largest;
}

std::shared_ptr<const MeasuredGround::Samples> MeasuredGround::load(TileKey key) const {
  const HeightTile tile = read_height_tile(store(), key);
  auto samples = std::make_shared<Samples>();
  samples->heights = {height_tile_samples, height_tile_samples};
  const std::span<float> heights = samples->heights.values();
  std::ranges::transform(tile.codes.values(), heights.begin(),
                         [&](int32_t code) { return static_cast<float>(code * layout_->step); });
  const auto leave_out = [&](std::span<const uint8_t> mask) {
    for (size_t i = 0; i < mask.size(); ++i) heights[i] = mask[i] != 0 ? NAN : heights[i];
  };
  leave_out(tile.holes.values());
  if (!keeps_invented_) leave_out(tile.invented.values());
  return samples;
}

void MeasuredGround::heights(std::span<const glm::dvec2> points, std::span<double> answers,
                             int levels_up) const {
  if (!layout_) return terrain_.bilinear_heights(points, answers);
  const HeightTiles& tiles = terrain_.data().heightfield->tiles();
  const int level = std::max(tiles.depth - levels_up, 0);
  const auto stride = static_cast<double>(layout_->stride(level));
  const glm::dvec2 per_metre = 1.0 / (layout_->spacing * stride);
  const Box2 whole{{0, 0}, glm::dvec2(layout_->size - 1) / stride};
  const glm::ivec2 last_quad = (layout_->size - 2) / layout_->stride(level);
  // A coarse level's last quad may be narrow.
  const glm::dvec2 last_stretch = 1.0 / (whole.high - glm::dvec2(last_quad));

  TileKey held{-1};
  std::shared_ptr<const Samples> samples;
  for (size_t i = 0; i < points.size(); ++i) {
    const glm::dvec2 position = (points[i] - layout_->south_west) * per_metre;
    if (!whole.contains(position)) {
      answers[i] = NAN;
      continue;
    }
    const glm::ivec2 quad = glm::min(glm::ivec2(position), last_quad);
    const TileKey key{level, quad.x >> height_tile_shift, quad.y >> height_tile_shift};
    if (key != held) {
      samples = cache_->get(tiles.slot(key));
      held = key;
    }
    glm::dvec2 within = position - glm::dvec2(quad);
    if (quad.x == last_quad.x) within.x *= last_stretch.x;
    if (quad.y == last_quad.y) within.y *= last_stretch.y;
    answers[i] = blended_height(samples->heights, quad & (height_tile_quads - 1), within);
  }
}

}  // namespace talus
