// Most triangles cover a few dozen samples, so a loop for each would spend its time on mispredicted
// exits and on waiting for memory. A batch goes through flat stages instead: set all triangles up,
// list the groups of samples that they need, and measure the list.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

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

template <class T>
using PerTriangle = std::array<T, scan_batch>;

/// x * dx + y * dy + constant, for offsets from a triangle's first corner.
struct Linear {
  PerTriangle<float> x, y, constant;
};

struct Corner {
  PerTriangle<int32_t> x, y;
  PerTriangle<float> height;
};

/// Triangles made ready for scanning.
struct Batch {
  Corner a, b, c;
  /// Each is positive inside the triangle and a little beyond.
  std::array<Linear, 3> edges;
  PerTriangle<float> slope_x, slope_y;
  /// What the measured error may fall short of the true one by.
  PerTriangle<float> margin;
  PerTriangle<int32_t> first_band, last_band, first_column, last_column;
};

// It has no branch, so that it vectorises across triangles.
HWY_INLINE void set_up(const SampleField& field, size_t count, Batch& batch) {
  const int32_t slack = field.position_error();
  const double per_band = field.bands() / double{field_span};
  const double per_column = field.columns() / double{field_span};
  for (size_t t = 0; t < count; ++t) {
    const int32_t ax = batch.a.x[t];
    const int32_t ay = batch.a.y[t];
    const int32_t bx = batch.b.x[t] - ax;
    const int32_t by = batch.b.y[t] - ay;
    const int32_t cx = batch.c.x[t] - ax;
    const int32_t cy = batch.c.y[t] - ay;
    const int32_t west = ax + std::min(std::min(bx, cx), 0) - slack;
    const int32_t east = ax + std::max(std::max(bx, cx), 0) + slack;
    const int32_t south = ay + std::min(std::min(by, cy), 0) - slack;
    const int32_t north = ay + std::max(std::max(by, cy), 0) + slack;
    const auto bin = [](int32_t position, double per_bin) HWY_ATTR {
      return static_cast<int32_t>(std::min(std::max(position, 0), field_span - 1) * per_bin);
    };
    batch.first_band[t] = bin(south, per_band);
    batch.last_band[t] = bin(north, per_band);
    batch.first_column[t] = bin(west, per_column);
    batch.last_column[t] = bin(east, per_column);

    // How far rounding and the samples' uncertain positions can move a point, in effect.
    const float blur_x = static_cast<float>(east - west) * rounding + static_cast<float>(slack);
    const float blur_y = static_cast<float>(north - south) * rounding + static_cast<float>(slack);
    const auto blur = [&](float x, float y)
                          HWY_ATTR { return std::abs(x) * blur_x + std::abs(y) * blur_y; };
    const auto set_edge = [&](Linear& edge, int32_t along_x, int32_t along_y, float constant)
                              HWY_ATTR {
                                edge.x[t] = static_cast<float>(-along_y);
                                edge.y[t] = static_cast<float>(along_x);
                                edge.constant[t] = constant + 2 * blur(edge.x[t], edge.y[t]);
                              };
    // Rounding the corners to field units can flatten the very thinnest triangles.
    const double cross = static_cast<double>(bx) * cy - static_cast<double>(cx) * by;
    const double area = (cross + 1 + std::abs(cross - 1)) / 2;  // the larger of it and 1
    set_edge(batch.edges[0], bx, by, 0);
    set_edge(batch.edges[1], cx - bx, cy - by, static_cast<float>(area));
    set_edge(batch.edges[2], -cx, -cy, 0);

    const double per_area = 1 / area;
    const double to_b = (double{batch.b.height[t]} - batch.a.height[t]) * per_area;
    const double to_c = (double{batch.c.height[t]} - batch.a.height[t]) * per_area;
    batch.slope_x[t] = static_cast<float>(to_b * cy - to_c * by);
    batch.slope_y[t] = static_cast<float>(to_c * bx - to_b * cx);
    batch.margin[t] = blur(batch.slope_x[t], batch.slope_y[t]);
  }
}

/// The columns that a wide triangle can touch, band by band.
class Outline {
 public:
  HWY_INLINE Outline(const SampleField& field, const Batch& batch, size_t t) {
    const double band_height = double{field_span} / field.bands();
    const double per_column = field.columns() / double{field_span};
    for (size_t i = 0; i < 3; ++i) {
      const Linear& edge = batch.edges[i];
      const double across = edge.x[t];
      // An edge that is all but level limits nothing, and would lose precision.
      if (std::abs(across) * 1024 <= std::abs(edge.y[t])) continue;
      // Of band 0, the side that is farthest inside the edge.
      const double side = (edge.y[t] > 0 ? band_height + 1 : -1) - batch.a.y[t];
      const double scale = -per_column / across;
      const double slack = across > 0 ? -0.01 : 0.01;
      (across > 0 ? west_ : east_)[i] = {
          batch.a.x[t] * per_column + (edge.constant[t] + edge.y[t] * side) * scale + slack,
          edge.y[t] * band_height * scale};
    }
  }

  HWY_INLINE void narrow(int band, int& first, int& last) const {
    double west = first;
    double east = last;
    for (size_t i = 0; i < 3; ++i) {
      west = std::max(west, west_[i].start + west_[i].step * band);
      east = std::min(east, east_[i].start + east_[i].step * band);
    }
    first = static_cast<int>(std::min<double>(west, last));
    last = static_cast<int>(std::max<double>(east, first));
  }

 private:
  struct Limit {
    double start;
    double step;
  };

  std::array<Limit, 3> west_{};
  std::array<Limit, 3> east_{{{field_span, 0}, {field_span, 0}, {field_span, 0}}};
};

/// Finds each triangle's farthest sample among the runs that it is given.
///
/// Runs are rounded up to whole groups. What that adds are real samples, which the edge tests judge
/// like any other, so no tail needs a mask. A sample's place in the list replaces the low bits of
/// its distance: one maximum then finds both, and ties fall alike on every vector width.
class FarthestSamples {
 public:
  FarthestSamples(const SampleField& field, const Batch& batch) : field_(field), batch_(batch) {}

  /// Triangles must come in order.
  HWY_INLINE void add_bands(uint32_t t, int stride) {
    const auto add_each = [&](const auto& narrow) HWY_ATTR {
      for (int band = batch_.first_band[t] + stride / 2; band <= batch_.last_band[t];
           band += stride) {
        int first = batch_.first_column[t];
        int last = batch_.last_column[t];
        narrow(band, first, last);
        add_run(t, field_.starts(band)[first], field_.starts(band)[last + 1]);
      }
    };
    if (batch_.last_column[t] - batch_.first_column[t] < 12) {
      add_each([](int, int&, int&) HWY_ATTR {});
    } else {
      const Outline outline(field_, batch_, t);
      add_each([&](int band, int& first, int& last)
                   HWY_ATTR { outline.narrow(band, first, last); });
    }
  }

  /// Measures what has been listed.
  HWY_NOINLINE void flush() {
    if (listed_ == 1) return;
    const Ints di;
    const uint32_t first = list_[1].triangle;
    const uint32_t last = list_[listed_ - 1].triangle;
    for (uint32_t t = first; t <= last; ++t) hn::Store(hn::Zero(di), di, keys_[t].data());
    for (uint32_t place = 1; place < listed_; ++place) measure_group(place);
    for (uint32_t t = first; t <= last; ++t) {
      const int32_t key = hn::GetLane(hn::MaxOfLanes(di, hn::Load(di, keys_[t].data())));
      const uint32_t sample = list_[(key & place_bits) / group].start + key % group;
      if (key <= distance_[t]) continue;
      sample_[t] = sample;
      distance_[t] = key | place_bits;
    }
    listed_ = 1;
  }

  [[nodiscard]] HWY_INLINE WorstSample of(size_t t) const {
    const float bound = std::bit_cast<float>(distance_[t]) * (1 + rounding) + batch_.margin[t];
    const float error = bound * static_cast<float>(distance_[t] != 0);
    return {error, static_cast<int32_t>(sample_[t])};
  }

 private:
  static constexpr uint32_t group = SampleField::group;
  static constexpr uint32_t list_size = 128;
  static constexpr int32_t place_bits = list_size * group - 1;

  struct Listed {
    uint32_t start;
    uint32_t triangle;
  };

  HWY_INLINE void add_run(uint32_t t, uint32_t start, uint32_t end) {
    // Writing more entries than are kept saves a branch on the run's length.
    constexpr uint32_t at_once = 4;
    do {
      if (listed_ + at_once > list_size) flush();
      for (uint32_t i = 0; i < at_once; ++i) list_[listed_ + i] = {start + i * group, t};
      listed_ += std::min((end - start + group - 1) / group, at_once);
      field_.prefetch(start);
      start += at_once * group;
    } while (start < end);
  }

  HWY_INLINE void measure_group(uint32_t place) {
    const Floats d;
    const Ints di;
    const uint32_t t = list_[place].triangle;
    auto keys = hn::Load(di, keys_[t].data());
    HWY_UNROLL(2)
    for (uint32_t lane = 0; lane < group; lane += hn::Lanes(d)) {
      const size_t i = list_[place].start + lane;
      const auto dx =
          hn::ConvertTo(d, hn::Sub(hn::LoadU(di, field_.xs() + i), hn::Set(di, batch_.a.x[t])));
      const auto dy =
          hn::ConvertTo(d, hn::Sub(hn::LoadU(di, field_.ys() + i), hn::Set(di, batch_.a.y[t])));
      const auto dot = [&](float x, float y) HWY_ATTR {
        return hn::Add(hn::Mul(dx, hn::Set(d, x)), hn::Mul(dy, hn::Set(d, y)));
      };
      const auto side = [&](const Linear& edge) HWY_ATTR {
        return hn::Add(dot(edge.x[t], edge.y[t]), hn::Set(d, edge.constant[t]));
      };
      const auto outside =
          hn::Or(hn::Or(side(batch_.edges[0]), side(batch_.edges[1])), side(batch_.edges[2]));
      const auto rise = hn::Sub(hn::LoadU(d, field_.heights() + i), hn::Set(d, batch_.a.height[t]));
      const auto gap = hn::Sub(rise, dot(batch_.slope_x[t], batch_.slope_y[t]));
      const auto size = hn::And(hn::BitCast(di, gap),
                                hn::Set(di, std::numeric_limits<int32_t>::max() - place_bits));
      const auto sign = hn::BitCast(di, hn::And(outside, hn::SignBit(d)));
      keys =
          hn::Max(keys, hn::Or(hn::Or(size, sign), hn::LoadU(di, &places[place * group + lane])));
    }
    hn::Store(keys, di, keys_[t].data());
  }

  static constexpr auto places = [] {
    std::array<int32_t, place_bits + 1> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();

  const SampleField& field_;
  const Batch& batch_;
  /// Place 0 stays empty, so that a key of 0 means no sample.
  std::array<Listed, list_size> list_{};
  uint32_t listed_ = 1;
  HWY_ALIGN PerTriangle<std::array<int32_t, hn::MaxLanes(Ints())>> keys_;
  /// The bits of a float, rounded up.
  PerTriangle<int32_t> distance_{};
  PerTriangle<uint32_t> sample_{};
};

}  // namespace

void scan_triangles(const SampleField& field, std::span<const FieldSample> vertices,
                    std::span<const std::array<int32_t, 3>> triangles, float tolerance,
                    std::span<WorstSample> results) {
  const auto count = static_cast<uint32_t>(triangles.size());
  Batch batch;
  for (uint32_t t = 0; t < count; ++t) {
    const auto gather = [&](Corner& corner, int32_t index) HWY_ATTR {
      corner.x[t] = vertices[index].x;
      corner.y[t] = vertices[index].y;
      corner.height[t] = vertices[index].height;
    };
    gather(batch.a, triangles[t][0]);
    gather(batch.b, triangles[t][1]);
    gather(batch.c, triangles[t][2]);
  }
  set_up(field, count, batch);

  // A tall triangle is nearly always far off, and a few of its bands are enough to show where.
  constexpr int enough_bands = 3;
  const auto first_stride = [&batch](uint32_t t) HWY_ATTR {
    return std::max((batch.last_band[t] - batch.first_band[t]) / enough_bands, 1);
  };
  for (uint32_t t = 0; t < count; ++t) {
    hwy::Prefetch(field.starts(batch.first_band[t]) + batch.first_column[t]);
    hwy::Prefetch(field.starts(batch.last_band[t]) + batch.first_column[t]);
  }
  FarthestSamples farthest(field, batch);
  for (uint32_t t = 0; t < count; ++t) farthest.add_bands(t, first_stride(t));
  farthest.flush();
  for (uint32_t t = 0; t < count; ++t) {
    if (first_stride(t) > 1 && farthest.of(t).error <= 1.25F * tolerance) farthest.add_bands(t, 1);
  }
  farthest.flush();
  for (uint32_t t = 0; t < count; ++t) results[t] = farthest.of(t);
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

HWY_EXPORT(scan_triangles);
HWY_EXPORT(scan_square);

void scan_triangles(const SampleField& field, std::span<const FieldSample> vertices,
                    std::span<const std::array<int32_t, 3>> triangles, float tolerance,
                    std::span<WorstSample> results) {
  HWY_DYNAMIC_DISPATCH(scan_triangles)(field, vertices, triangles, tolerance, results);
}

SquareContents scan_square(const SampleField& field, const FieldSquare& square) {
  return HWY_DYNAMIC_DISPATCH(scan_square)(field, square);
}

}  // namespace talus
#endif
