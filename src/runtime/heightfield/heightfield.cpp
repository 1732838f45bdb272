#include "runtime/heightfield/heightfield.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

#include "runtime/heightfield/height_batch.h"
#include "runtime/terrain/by_tile.h"
#include "store/source_store.h"

namespace talus {
namespace {

/// What batch_of_heights does, for one position. A hole's NaN spreads to the result.
double height_in_tile(const HeightSamples& tile, glm::dvec2 position, Interpolation interpolation) {
  constexpr int row = height_tile_samples;
  const glm::ivec2 quad(position);
  const glm::ivec2 local = quad & (height_tile_quads - 1);
  const double east = position.x - quad.x;
  const double north = position.y - quad.y;
  const float* v = &tile.values[local.y * row + local.x];
  if (interpolation == Interpolation::exact) {
    return (tile.base + height_in_quad<double>(v[0], v[1], v[row], v[row + 1], east, north)) *
           tile.step;
  }
  const double south_side = v[0] + east * (double{v[1]} - v[0]);
  const double north_side = v[row] + east * (double{v[row + 1]} - v[row]);
  return (tile.base + (south_side + north * (north_side - south_side))) * tile.step;
}

glm::dvec2 smooth_slope(SampleReader& reader, glm::ivec2 quad, glm::dvec2 within) {
  glm::dvec2 slope(0);
  for (int corner = 0; corner < 4; ++corner) {
    const glm::ivec2 offset(corner & 1, corner >> 1);
    const glm::dvec2 weight = 1.0 - glm::abs(glm::dvec2(offset) - within);
    slope += weight.x * weight.y * reader.slope(quad + offset);
  }
  return slope;
}

}  // namespace

const HeightSamples& SampleReader::tile_over(glm::ivec2 quad) {
  const TileKey key{key_.level, quad.x >> height_tile_shift, quad.y >> height_tile_shift};
  if (key != key_) {
    tile_ = ground_.is_edited() ? ground_.tile(key) : ground_.field().unedited_tile(key);
    key_ = key;
  }
  return *tile_;
}

double SampleReader::height(glm::ivec2 sample) {
  if (sample.x < 0 || sample.y < 0 || sample.x > quads_.x || sample.y > quads_.y) return no_ground;
  const HeightSamples& tile = tile_over(glm::min(sample, quads_ - 1));
  return tile.height(sample - corner_of(key_));
}

std::array<double, 4> SampleReader::corners(glm::ivec2 quad) {
  const HeightSamples& tile = tile_over(quad);
  const glm::ivec2 s = quad % height_tile_quads;
  return {tile.height(s), tile.height({s.x + 1, s.y}), tile.height({s.x, s.y + 1}),
          tile.height(s + 1)};
}

glm::dvec2 SampleReader::slope(glm::ivec2 sample) {
  const double here = height(sample);
  glm::dvec2 rise(0);
  for (const int axis : {0, 1}) {
    const glm::ivec2 step(1 - axis, axis);
    const double before = here - height(sample - step);
    const double after = height(sample + step) - here;
    if (std::isnan(before) != std::isnan(after)) rise[axis] = std::isnan(after) ? before : after;
    if (!std::isnan(before + after)) rise[axis] = (before + after) / 2;
  }
  return rise;
}

double SampleReader::height_at(glm::dvec2 position) {
  if (!Box2{{0, 0}, quads_}.grown(Heightfield::edge_slack).contains(position)) return no_ground;
  const glm::ivec2 quad = glm::min(glm::ivec2(position), quads_ - 1);
  const glm::dvec2 within = glm::clamp(position - glm::dvec2(quad), 0.0, 1.0);
  const std::array<double, 4> h = corners(quad);
  const std::array<double, 4> weights{
      1 - std::max(within.x, within.y), std::max(within.x - within.y, 0.0),
      std::max(within.y - within.x, 0.0), std::min(within.x, within.y)};
  double sum = 0;
  double total = 0;
  for (int i = 0; i < 4; ++i) {
    if (std::isnan(h[i]) && weights[i] <= Heightfield::edge_slack) continue;
    sum += weights[i] * h[i];
    total += weights[i];
  }
  return sum / total;
}

Heightfield::Heightfield(HeightTiles tiles, const std::shared_ptr<const TileStore>& store,
                         uint64_t cache_bytes, size_t paint_layers)
    : tiles_(std::move(tiles)),
      store_(store),
      words_{store == nullptr, store ? tiles_.layout.step : 1},
      has_normal_map_(store && store->table().layers.contains(Layer::normal)),
      cache_(tiles_.index.size(), tiles_.index.size() * HeightSamples::bytes(), cache_bytes / 5 * 4,
             [this](size_t slot) { return tiles_.load(tiles_.index[slot].key); }),
      reshaped_(tiles_.index.size()),
      edited_tiles_((store ? cache_bytes : TerrainOptions().cache_bytes) / 5) {
  if (store) paint_ = StoredPaint::open(tiles_, store, cache_bytes / 5);
  if (paint_layers > 0) paint_ = StoredPaint::plain(paint_layers);
}

std::unique_lock<std::mutex> Heightfield::turn_to_edit() const {
  const TileSource* source = store_ ? source_of(*store_) : nullptr;
  if (source == nullptr) return std::unique_lock(edit_mutex_);
  // The other edit may be waiting for a tile that comes only when this thread pumps the source.
  std::unique_lock lock(edit_mutex_, std::defer_lock);
  while (!lock.try_lock()) {
    source->while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return lock;
}

GroundSnapshot Heightfield::edited_now() const {
  const std::scoped_lock lock(state_mutex_);
  return GroundSnapshot(*this, state_);
}

std::shared_ptr<const void> Heightfield::hold(TileKey key) const {
  using Both = std::pair<std::shared_ptr<const HeightSamples>, std::shared_ptr<const SplatTile>>;
  auto both = std::make_shared<Both>(unedited_tile(key), nullptr);
  if (paint_) both->second = unedited_paint(key);
  return both;
}

void Heightfield::group_by_tile(std::span<const glm::dvec2> points, const Placement& placement,
                                const GroupVisitor& visit) const {
  const GridPlacement grid(tiles_.layout, placement);
  const auto outside = static_cast<uint32_t>(tiles_.index.size());
  const auto slot_of = [&](size_t i) {
    const glm::dvec2 p = grid.position(points[i]);
    if (!grid.in_quad(p)) return outside;
    return static_cast<uint32_t>(tiles_.slot(tiles_.tile_over(glm::ivec2(p), tiles_.depth)));
  };
  TileOrder(points.size(), tiles_.index.size() + 1, slot_of).visit_groups(visit);
}

void Heightfield::heights(std::span<const glm::dvec2> points, std::span<double> answers,
                          const Placement& placement, Interpolation interpolation) const {
  const GridPlacement grid(tiles_.layout, placement);
  // One point on a tile that no edit has touched takes no lock.
  const auto is_untouched = [&](glm::dvec2 p) {
    return grid.in_quad(p) &&
           !is_reshaped(tiles_.slot(tiles_.tile_over(glm::ivec2(p), tiles_.depth)));
  };
  const bool unedited =
      version() == 0 || (points.size() == 1 && is_untouched(grid.position(points[0])));
  SampleReader reader(unedited ? GroundSnapshot(*this) : edited_now(), tiles_.depth);
  const auto answer = [&](size_t i) {
    const glm::dvec2 p = grid.position(points[i]);
    const double height =
        grid.in_quad(p) ? height_in_tile(reader.tile_over(p), p, interpolation) : no_ground;
    answers[i] = grid.world(std::isnan(height) ? reader.height_at(p) : height);
  };
  if (points.size() == 1) return answer(0);
  if (cache_.kept() == nullptr) {
    group_by_tile(points, placement,
                  [&](std::span<const uint32_t> items) { std::ranges::for_each(items, answer); });
    return;
  }
  const size_t first_slot = tiles_.levels.back().first;
  FinestTiles finest{cache_.kept() + first_slot, tiles_.levels.back().second};

  // An edited ground has a table of its own, which gains each edited tile when a point lands on it.
  const bool has_own_table = !unedited && points.size() >= height_batch_points;
  std::vector<std::atomic<const HeightSamples*>> table(
      has_own_table ? tiles_.index.size() - first_slot : 0);
  std::vector<std::shared_ptr<const HeightSamples>> held;
  for (size_t i = 0; i < table.size(); ++i) {
    if (is_reshaped(first_slot + i)) continue;
    table[i].store(finest.tiles[i].load(std::memory_order_acquire), std::memory_order_relaxed);
  }
  if (has_own_table) finest.tiles = table.data();
  const auto add_to_table = [&](glm::dvec2 p) {
    if (!grid.in_quad(p)) return;
    const TileKey key = tiles_.tile_over(glm::ivec2(p), tiles_.depth);
    std::atomic<const HeightSamples*>& item = table[tiles_.slot(key) - first_slot];
    if (item.load(std::memory_order_relaxed) != nullptr) return;
    item.store(held.emplace_back(reader.ground().tile(key)).get(), std::memory_order_relaxed);
  };

  size_t first = 0;
  for (; first + height_batch_points <= points.size(); first += height_batch_points) {
    const size_t next = std::min(first + height_batch_points, points.size() - height_batch_points);
    if (batch_of_heights(grid, finest, interpolation, &points[first], &points[next],
                         &answers[first]))
      continue;
    for (size_t i = first; i < first + height_batch_points; ++i) {
      if (!std::isnan(answers[i])) continue;
      if (has_own_table) add_to_table(grid.position(points[i]));
      answer(i);
    }
  }
  for (; first < points.size(); ++first) answer(first);
}

std::optional<GroundPoint> Heightfield::ground(glm::dvec2 point) const {
  const glm::dvec2 position = to_grid(point);
  SampleReader reader(*this);
  const double height = reader.height_at(position);
  if (std::isnan(height)) return std::nullopt;

  const glm::ivec2 quad = glm::min(glm::ivec2(position), quads() - 1);
  const glm::dvec2 within = position - glm::dvec2(quad);
  const glm::dvec2 smooth = smooth_slope(reader, quad, within);
  const glm::dvec2 sharp = rise_over(reader.corners(quad), within);
  const auto normal = [&](glm::dvec2 slope) {
    return glm::dvec3(-slope / tiles_.layout.spacing, 1);
  };
  return GroundPoint{height, normal(smooth), normal(std::isnan(sharp.x + sharp.y) ? smooth : sharp),
                     paint_ ? reader.ground().material_at(position) : -1};
}

}  // namespace talus
