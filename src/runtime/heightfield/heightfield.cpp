#include "runtime/heightfield/heightfield.h"

#include <algorithm>
#include <cmath>

#include "formats/splat_tile.h"
#include "runtime/heightfield/height_batch.h"
#include "runtime/terrain/by_tile.h"
#include "runtime/terrain/read_tile.h"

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

/// NaN on the rim of a hole, if the triangle on this side is the missing one.
glm::dvec2 triangle_slope(const std::array<double, 4>& h, glm::dvec2 within) {
  return within.x >= within.y ? glm::dvec2(h[1] - h[0], h[3] - h[1])
                              : glm::dvec2(h[3] - h[2], h[2] - h[0]);
}

Grid<uint8_t> strongest_layers(const SplatTile& tile) {
  Grid<uint8_t> strongest(SplatTile::side, SplatTile::side);
  std::vector<uint8_t> most(strongest.values().size());
  for (size_t layer = 0; layer < tile.layers.size(); ++layer) {
    const std::span<const uint8_t> weights = tile.layers[layer].values();
    for (size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] <= most[i]) continue;
      most[i] = weights[i];
      strongest.values()[i] = static_cast<uint8_t>(layer);
    }
  }
  return strongest;
}

}  // namespace

SampleReader::SampleReader(const Heightfield& field, int level)
    : field_(field),
      quads_(((field.quads() - 1) >> (field.tiles().depth - level)) + 1),
      key_{level, -1, -1} {}

const HeightSamples& SampleReader::tile_over(glm::ivec2 quad) {
  const TileKey key{key_.level, quad.x >> height_tile_shift, quad.y >> height_tile_shift};
  if (key != key_) {
    tile_ = field_.tile(key);
    key_ = key;
  }
  return *tile_;
}

double SampleReader::height(glm::ivec2 sample) {
  if (sample.x < 0 || sample.y < 0 || sample.x > quads_.x || sample.y > quads_.y) return no_ground;
  const HeightSamples& tile = tile_over(glm::min(sample, quads_ - 1));
  return tile.height(sample - glm::ivec2(key_.x, key_.y) * height_tile_quads);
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
                         uint64_t cache_bytes)
    : tiles_(std::move(tiles)),
      cache_(tiles_.index.size(), tiles_.index.size() * HeightSamples::bytes(), cache_bytes / 5 * 4,
             [this](size_t slot) { return tiles_.load(tiles_.index[slot].key); }) {
  if (!store) return;
  const auto splat = store->table().layers.find(Layer::splat);
  // Paint that was made for a different heightfield is ignored, since its tiles lie in other
  // places.
  if (splat == store->table().layers.end() || splat->second.root != tiles_.layout.root()) return;
  painted_ = std::make_unique<TileCache<StrongestLayers>>(
      tiles_.index.size(), tiles_.index.size() * SplatTile::side * SplatTile::side, cache_bytes / 5,
      [this, store](size_t slot) {
        const TileKey key = tiles_.index[slot].key;
        return std::make_shared<StrongestLayers>(StrongestLayers{
            strongest_layers(read_tile(*store, Layer::splat, key, decode_splat_tile))});
      });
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
  SampleReader reader(*this);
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
  const FinestTiles finest{cache_.kept() + tiles_.levels.back().first, tiles_.levels.back().second};
  size_t first = 0;
  for (; first + height_batch_points <= points.size(); first += height_batch_points) {
    const size_t next = std::min(first + height_batch_points, points.size() - height_batch_points);
    if (batch_of_heights(grid, finest, interpolation, &points[first], &points[next],
                         &answers[first]))
      continue;
    for (size_t i = first; i < first + height_batch_points; ++i) {
      if (std::isnan(answers[i])) answer(i);
    }
  }
  for (; first < points.size(); ++first) answer(first);
}

int Heightfield::material_at(glm::dvec2 position) const {
  if (!painted_) return -1;
  const glm::ivec2 sample(position + 0.5);
  const TileKey key = tiles_.tile_over(glm::min(sample, quads() - 1), tiles_.depth);
  const glm::ivec2 local = sample - glm::ivec2(key.x, key.y) * height_tile_quads;
  return painted_->get(tiles_.slot(key))->layers(local.x, local.y);
}

std::optional<GroundPoint> Heightfield::ground(glm::dvec2 point) const {
  const glm::dvec2 position = to_grid(point);
  SampleReader reader(*this);
  const double height = reader.height_at(position);
  if (std::isnan(height)) return std::nullopt;

  const glm::ivec2 quad = glm::min(glm::ivec2(position), quads() - 1);
  const glm::dvec2 within = position - glm::dvec2(quad);
  const glm::dvec2 smooth = smooth_slope(reader, quad, within);
  const glm::dvec2 sharp = triangle_slope(reader.corners(quad), within);
  const auto normal = [&](glm::dvec2 slope) {
    return glm::dvec3(-slope / tiles_.layout.spacing, 1);
  };
  return GroundPoint{height, normal(smooth), normal(std::isnan(sharp.x + sharp.y) ? smooth : sharp),
                     material_at(position)};
}

}  // namespace talus
