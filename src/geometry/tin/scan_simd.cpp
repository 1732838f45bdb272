#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "geometry/tin/scan.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "geometry/tin/scan_simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, SampleField::group>;
using Ints = hn::RebindToSigned<Floats>;

/// Bounds the relative rounding error of a sum of two products and a constant, in floats.
constexpr float rounding = 1.0F / (1 << 21);

/// x * dx + y * dy + constant, for offsets from the triangle's first corner.
struct Linear {
  float x;
  float y;
  float constant;
};

/// A triangle made ready for scanning.
struct Setup {
  HWY_INLINE Setup(const SampleField& field, const FieldSample& a, const FieldSample& b,
                   const FieldSample& c) {
    const int64_t slack = field.position_error();
    const int64_t west = std::min({a.x, b.x, c.x}) - slack;
    const int64_t east = std::max({a.x, b.x, c.x}) + slack;
    const int64_t south = std::min({a.y, b.y, c.y}) - slack;
    const int64_t north = std::max({a.y, b.y, c.y}) + slack;
    first_band = field.band_of(south);
    last_band = field.band_of(north);
    first_column = field.column_of(west);
    last_column = field.column_of(east);

    // How far rounding and the samples' uncertain positions can move a point, in effect.
    const float blur_x = static_cast<float>(east - west) * rounding + static_cast<float>(slack);
    const float blur_y = static_cast<float>(north - south) * rounding + static_cast<float>(slack);
    const auto blur = [&](float x, float y) { return std::abs(x) * blur_x + std::abs(y) * blur_y; };
    const auto edge = [&](const FieldSample& from, const FieldSample& to, float constant) {
      const auto x = static_cast<float>(from.y - to.y);
      const auto y = static_cast<float>(to.x - from.x);
      return Linear{x, y, constant + 2 * blur(x, y)};
    };
    const int64_t bx = b.x - a.x;
    const int64_t by = b.y - a.y;
    const int64_t cx = c.x - a.x;
    const int64_t cy = c.y - a.y;
    // Rounding the corners to field units can flatten the very thinnest triangles.
    const auto area = static_cast<double>(std::max<int64_t>(bx * cy - cx * by, 1));
    edges = {edge(a, b, 0), edge(b, c, static_cast<float>(area)), edge(c, a, 0)};

    const double to_b = (double{b.height} - a.height) / area;
    const double to_c = (double{c.height} - a.height) / area;
    slope_x = static_cast<float>(to_b * static_cast<double>(cy) - to_c * static_cast<double>(by));
    slope_y = static_cast<float>(to_c * static_cast<double>(bx) - to_b * static_cast<double>(cx));
    margin = blur(slope_x, slope_y);
  }

  /// Each is positive inside the triangle and a little beyond.
  std::array<Linear, 3> edges;
  float slope_x;
  float slope_y;
  /// What the measured error may fall short of the true one by.
  float margin;
  int first_band;
  int last_band;
  int first_column;
  int last_column;
};

/// The columns of a band that a wide triangle can touch.
HWY_INLINE void narrow(const SampleField& field, const Setup& setup, const FieldSample& a, int band,
                       int& first, int& last) {
  const double band_height = double{field_span} / field.bands();
  const double south = band * band_height - 1 - a.y;
  const double north = south + band_height + 2;
  double west = -double{field_span};
  double east = field_span;
  for (const Linear& edge : setup.edges) {
    if (edge.x == 0) continue;
    const double limit = -(edge.constant + std::max(edge.y * south, edge.y * north)) / edge.x;
    if (edge.x > 0) {
      west = std::max(west, std::min<double>(limit, field_span));
    } else {
      east = std::min(east, std::max<double>(limit, -field_span));
    }
  }
  first = std::max(first, field.column_of(a.x + static_cast<int64_t>(west) - 1));
  last = std::min(last, field.column_of(a.x + static_cast<int64_t>(east) + 1));
}

// Runs are rounded up to whole groups. What that adds are real samples, which the edge tests judge
// like any other, so no tail needs a mask. Ties go to the lowest index on every vector width.
HWY_INLINE WorstSample scan_bands(const SampleField& field, const Setup& setup,
                                  const FieldSample& a, int stride, float tolerance) {
  const Floats d;
  const Ints di;
  const int32_t* HWY_RESTRICT xs = field.xs();
  const int32_t* HWY_RESTRICT ys = field.ys();
  const float* HWY_RESTRICT heights = field.heights();
  const bool wide = setup.last_column - setup.first_column > 64;
  auto worst = hn::Set(d, -1);
  auto worst_group = hn::Zero(di);
  for (int band = setup.first_band + stride / 2; band <= setup.last_band; band += stride) {
    int first = setup.first_column;
    int last = setup.last_column;
    if (wide) narrow(field, setup, a, band, first, last);
    const uint32_t* starts = field.starts(band);
    const size_t start = starts[first];
    const size_t count = std::max<size_t>(starts[last + 1], start) - start;
    const size_t end =
        start + (count + SampleField::group - 1) / SampleField::group * SampleField::group;
    for (size_t i = start; i < end; i += hn::Lanes(d)) {
      const auto dx = hn::ConvertTo(d, hn::Sub(hn::LoadU(di, xs + i), hn::Set(di, a.x)));
      const auto dy = hn::ConvertTo(d, hn::Sub(hn::LoadU(di, ys + i), hn::Set(di, a.y)));
      const auto dot = [&](float x, float y) HWY_ATTR {
        return hn::Add(hn::Mul(dx, hn::Set(d, x)), hn::Mul(dy, hn::Set(d, y)));
      };
      const auto side = [&](const Linear& edge) HWY_ATTR {
        return hn::Add(dot(edge.x, edge.y), hn::Set(d, edge.constant));
      };
      const auto outside =
          hn::Or(hn::Or(side(setup.edges[0]), side(setup.edges[1])), side(setup.edges[2]));
      const auto rise = hn::Sub(hn::LoadU(d, heights + i), hn::Set(d, a.height));
      const auto gap = hn::Abs(hn::Sub(rise, dot(setup.slope_x, setup.slope_y)));
      // Not IfNegativeThenElse, which Highway 1.0.3 gets wrong on SSSE3.
      const auto is_outside = hn::RebindMask(d, hn::Lt(hn::BitCast(di, outside), hn::Zero(di)));
      const auto error = hn::IfThenElse(is_outside, worst, gap);
      worst_group = hn::IfThenElse(hn::RebindMask(di, hn::Gt(error, worst)),
                                   hn::Set(di, static_cast<int32_t>(i)), worst_group);
      worst = hn::Max(error, worst);
    }
  }
  const auto largest = hn::MaxOfLanes(d, worst);
  const float measured = hn::GetLane(largest);
  WorstSample result{measured < 0 ? 0 : measured * (1 + rounding) + setup.margin};
  if (result.error > tolerance) {
    const auto index = hn::Add(worst_group, hn::Iota(di, 0));
    const auto none = hn::Set(di, std::numeric_limits<int32_t>::max());
    result.index = hn::GetLane(hn::MinOfLanes(
        di, hn::IfThenElse(hn::RebindMask(di, hn::Eq(worst, largest)), index, none)));
  }
  return result;
}

}  // namespace

WorstSample scan_triangle(const SampleField& field, const FieldSample& a, const FieldSample& b,
                          const FieldSample& c, float tolerance) {
  const Setup setup(field, a, b, c);
  // A tall triangle is nearly always far off, and a few of its bands are enough to show where.
  constexpr int enough_bands = 3;
  for (int stride = std::max((setup.last_band - setup.first_band) / enough_bands, 1);; stride = 1) {
    const WorstSample worst = scan_bands(field, setup, a, stride, tolerance);
    if (stride == 1 || worst.error > 1.25F * tolerance) return worst;
  }
}

SquareContents scan_square(const SampleField& field, const FieldSquare& square) {
  const Floats d;
  const Ints di;
  const int32_t slack = field.position_error();
  const auto within = [&](const int32_t* positions, int32_t low) HWY_ATTR {
    const auto position = hn::LoadU(di, positions);
    return hn::And(hn::Gt(position, hn::Set(di, low - slack - 1)),
                   hn::Lt(position, hn::Set(di, low + square.side + slack + 1)));
  };
  auto lowest = hn::Set(d, std::numeric_limits<float>::infinity());
  auto highest = hn::Neg(lowest);
  size_t count = 0;
  for (int band = field.band_of(square.y - slack);
       band <= field.band_of(square.y + square.side + slack); ++band) {
    const size_t end = field.starts(band)[field.column_of(square.x + square.side + slack) + 1];
    for (size_t i = field.starts(band)[field.column_of(square.x - slack)]; i < end;
         i += hn::Lanes(d)) {
      const auto placed =
          hn::And(within(field.xs() + i, square.x), within(field.ys() + i, square.y));
      const auto inside =
          hn::RebindMask(d, hn::And(placed, hn::FirstN(di, std::min(end - i, SampleField::group))));
      const auto height = hn::LoadU(d, field.heights() + i);
      lowest = hn::Min(lowest, hn::IfThenElse(inside, height, lowest));
      highest = hn::Max(highest, hn::IfThenElse(inside, height, highest));
      count += hn::CountTrue(d, inside);
    }
  }
  // Adding zero settles the sign of a zero, which would otherwise depend on the lanes' order.
  return {count, hn::GetLane(hn::MinOfLanes(d, lowest)) + 0.0F,
          hn::GetLane(hn::MaxOfLanes(d, highest)) + 0.0F};
}

}  // namespace talus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus {

HWY_EXPORT(scan_triangle);
HWY_EXPORT(scan_square);

WorstSample scan_triangle(const SampleField& field, const FieldSample& a, const FieldSample& b,
                          const FieldSample& c, float tolerance) {
  return HWY_DYNAMIC_DISPATCH(scan_triangle)(field, a, b, c, tolerance);
}

SquareContents scan_square(const SampleField& field, const FieldSquare& square) {
  return HWY_DYNAMIC_DISPATCH(scan_square)(field, square);
}

}  // namespace talus
#endif
