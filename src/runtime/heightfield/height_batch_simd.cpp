// Random heights are bound by cache misses. The arithmetic before and after the reads is done in
// vectors, which leaves the loop that reads so short that many of its misses overlap.

#include <cstring>

#include "runtime/heightfield/height_batch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "runtime/heightfield/height_batch_simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, height_batch_points>;

template <class T, size_t PerPoint = 1>
using BatchArray = std::array<T, PerPoint * height_batch_points>;

struct HeightBatch {
  /// The quad, and the way across it. `east` is NaN for a point in no quad.
  BatchArray<int32_t> x, y;
  BatchArray<double> east, north;
  /// Its southern and its northern pair of values, and its tile's base and step.
  BatchArray<float, 2> south_values, north_values;
  BatchArray<double, 2> scales;
};

void locate_quads(const GridPlacement grid, const glm::dvec2* points, HeightBatch& batch) {
  const Doubles d;
  const hn::Rebind<int32_t, Doubles> whole;
  for (size_t i = 0; i < height_batch_points; i += hn::Lanes(d)) {
    auto x = hn::Zero(d);
    auto y = hn::Zero(d);
    hn::LoadInterleaved2(d, &points[i].x, x, y);
    x = hn::Mul(hn::Sub(x, hn::Set(d, grid.origin.x)), hn::Set(d, grid.per_metre.x));
    y = hn::Mul(hn::Sub(y, hn::Set(d, grid.origin.y)), hn::Set(d, grid.per_metre.y));
    const auto inside =
        hn::And(hn::And(hn::Ge(x, hn::Zero(d)), hn::Lt(x, hn::Set(d, grid.quads.x))),
                hn::And(hn::Ge(y, hn::Zero(d)), hn::Lt(y, hn::Set(d, grid.quads.y))));
    const auto column = hn::DemoteTo(whole, hn::IfThenElseZero(inside, x));
    const auto row = hn::DemoteTo(whole, hn::IfThenElseZero(inside, y));
    hn::StoreU(column, whole, &batch.x[i]);
    hn::StoreU(row, whole, &batch.y[i]);
    hn::StoreU(hn::IfThenElse(inside, hn::Sub(x, hn::PromoteTo(d, column)), hn::Set(d, no_ground)),
               d, &batch.east[i]);
    hn::StoreU(hn::Sub(y, hn::PromoteTo(d, row)), d, &batch.north[i]);
  }
}

void read_quads(FinestTiles finest, HeightBatch& batch) {
  BatchArray<int32_t> slots;
  BatchArray<int32_t> offsets;
  constexpr int mask = height_tile_quads - 1;
  for (size_t i = 0; i < height_batch_points; ++i) {
    slots[i] = (batch.x[i] >> height_tile_shift) * finest.rows + (batch.y[i] >> height_tile_shift);
    offsets[i] = (batch.y[i] & mask) * height_tile_samples + (batch.x[i] & mask);
  }
  for (size_t i = 0; i < height_batch_points; ++i) {
    const HeightSamples* tile = finest.tiles[slots[i]].load(std::memory_order_acquire);
    if (tile == nullptr) [[unlikely]] {
      batch.south_values[2 * i] = batch.south_values[2 * i + 1] = 0;
      batch.north_values[2 * i] = batch.north_values[2 * i + 1] = 0;
      batch.scales[2 * i] = batch.scales[2 * i + 1] = no_ground;
      continue;
    }
    const float* values = &tile->values[offsets[i]];
    std::memcpy(&batch.south_values[2 * i], values, 2 * sizeof(float));
    std::memcpy(&batch.north_values[2 * i], values + height_tile_samples, 2 * sizeof(float));
    batch.scales[2 * i] = tile->base;
    batch.scales[2 * i + 1] = tile->step;
  }
}

/// start + part x (to - from). Arm's vectors of any length have no operators.
hn::Vec<Doubles> add_part(hn::Vec<Doubles> start, hn::Vec<Doubles> part, hn::Vec<Doubles> from,
                          hn::Vec<Doubles> to) {
  return hn::Add(start, hn::Mul(part, hn::Sub(to, from)));
}

bool blend_quads(const GridPlacement grid, Interpolation interpolation, const HeightBatch& batch,
                 const glm::dvec2* next_points, double* answers) {
  const Doubles d;
  const hn::Rebind<float, Doubles> floats;
  auto sum = hn::Zero(d);
  for (size_t i = 0; i < height_batch_points; i += hn::Lanes(d)) {
    auto west = hn::Zero(floats);
    auto other = hn::Zero(floats);
    hn::LoadInterleaved2(floats, &batch.south_values[2 * i], west, other);
    const auto south_west = hn::PromoteTo(d, west);
    const auto south_east = hn::PromoteTo(d, other);
    hn::LoadInterleaved2(floats, &batch.north_values[2 * i], west, other);
    const auto north_west = hn::PromoteTo(d, west);
    const auto north_east = hn::PromoteTo(d, other);
    hwy::Prefetch(next_points + i);
    const auto east = hn::LoadU(d, &batch.east[i]);
    const auto north = hn::LoadU(d, &batch.north[i]);

    auto value = hn::Zero(d);
    if (interpolation == Interpolation::bilinear) {
      const auto south_side = add_part(south_west, east, south_west, south_east);
      const auto north_side = add_part(north_west, east, north_west, north_east);
      value = add_part(south_side, north, south_side, north_side);
    } else {
      const auto upper = hn::Gt(north, east);
      const auto middle = hn::IfThenElse(upper, north_west, south_east);
      value = add_part(south_west, hn::IfThenElse(upper, north, east), south_west, middle);
      value = add_part(value, hn::IfThenElse(upper, east, north), middle, north_east);
    }
    auto base = hn::Zero(d);
    auto step = hn::Zero(d);
    hn::LoadInterleaved2(d, &batch.scales[2 * i], base, step);
    const auto own = hn::Mul(hn::Add(base, value), step);
    const auto height = hn::Add(hn::Set(d, grid.z_offset), hn::Mul(hn::Set(d, grid.z_scale), own));
    hn::StoreU(height, d, answers + i);
    sum = hn::Add(sum, height);
  }
  return hn::AllFalse(d, hn::IsNaN(sum));
}

bool answer_batch(const GridPlacement& grid, FinestTiles finest, Interpolation interpolation,
                  const glm::dvec2* points, const glm::dvec2* next_points, double* answers) {
  HeightBatch batch;
  locate_quads(grid, points, batch);
  read_quads(finest, batch);
  return blend_quads(grid, interpolation, batch, next_points, answers);
}

}  // namespace
}  // namespace talus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus {

HWY_EXPORT(answer_batch);

bool batch_of_heights(const GridPlacement& grid, FinestTiles finest, Interpolation interpolation,
                      const glm::dvec2* points, const glm::dvec2* next_points, double* answers) {
  return HWY_DYNAMIC_DISPATCH(answer_batch)(grid, finest, interpolation, points, next_points,
                                            answers);
}

}  // namespace talus
#endif
