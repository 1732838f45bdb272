// Edge functions as in Pineda, "A Parallel Algorithm for Polygon Rasterization" (1988).
//
// Each is a*b - c*d, where the factors are exact because positions are snapped. Rounding is
// monotonic, so a sample that is inside or on an edge never tests as outside, however large the
// triangle is. Nothing is accumulated along a row, so results do not depend on the vector's width.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "geometry/rasterise/top_surface.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "geometry/rasterise/top_surface_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// An inclusive rectangle of samples, as whole numbers.
struct SampleBox {
  double west, south, east, north;
};

/// A counter-clockwise triangle, and its height as a function of two of its edge functions.
struct Facet {
  glm::dvec3 a, b, c;
  double rise_to_b, rise_to_c;
  double lowest, highest;
};

/// Raises one vector's width of columns from `x`, in rows `box.south` to `box.north`. `target` is
/// the first of those samples.
template <class D>
HWY_INLINE void raise_columns(D d, const Facet& f, const SampleBox& box, double x, float* target,
                              ptrdiff_t pitch) {
  const hn::Rebind<float, D> floats;
  const auto all = [&](double value) HWY_ATTR { return hn::Set(d, value); };
  const auto xs = hn::Add(all(x), hn::Iota(d, 0));
  const auto across_ab = hn::Mul(all(f.b.y - f.a.y), hn::Sub(xs, all(f.a.x)));
  const auto across_bc = hn::Mul(all(f.c.y - f.b.y), hn::Sub(xs, all(f.b.x)));
  const auto across_ca = hn::Mul(all(f.a.y - f.c.y), hn::Sub(xs, all(f.c.x)));
  const auto nothing = all(-std::numeric_limits<double>::infinity());
  const auto ceiling = hn::IfThenElse(hn::Le(xs, all(box.east)), all(f.highest), nothing);
  auto y = all(box.south);
  for (int rows = static_cast<int>(box.north - box.south); rows >= 0; --rows) {
    const auto ab = hn::Sub(hn::Mul(all(f.b.x - f.a.x), hn::Sub(y, all(f.a.y))), across_ab);
    const auto bc = hn::Sub(hn::Mul(all(f.c.x - f.b.x), hn::Sub(y, all(f.b.y))), across_bc);
    const auto ca = hn::Sub(hn::Mul(all(f.a.x - f.c.x), hn::Sub(y, all(f.c.y))), across_ca);
    const auto outside = hn::Lt(hn::Min(hn::Min(ab, bc), ca), hn::Zero(d));
    const auto plane =
        hn::Add(all(f.a.z), hn::Add(hn::Mul(ca, all(f.rise_to_b)), hn::Mul(ab, all(f.rise_to_c))));
    // The clamp keeps a sliver's rounding from making a spike.
    const auto height = hn::Min(hn::Max(plane, all(f.lowest)), ceiling);
    const auto raised = hn::DemoteTo(floats, hn::IfThenElse(outside, nothing, height));
    hn::StoreU(hn::Max(raised, hn::LoadU(floats, target)), floats, target);
    target += pitch;
    y = hn::Add(y, all(1));
  }
}

/// The rows of `box` that the triangle can reach between two columns, so that a long thin triangle
/// costs its length and not its bounding box.
SampleBox rows_between(const Facet& f, SampleBox box, double west, double east) {
  const std::array corners{f.a, f.b, f.c, f.a};
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3 from = corners[i];
    const glm::dvec3 along = corners[i + 1] - from;
    if (along.x == 0) continue;
    const double at_west = from.y + (west - from.x) * along.y / along.x;
    const double at_east = from.y + (east - from.x) * along.y / along.x;
    if (along.x > 0) {
      box.south = std::max(box.south, std::floor(std::min(at_west, at_east)));
    } else {
      box.north = std::min(box.north, std::ceil(std::max(at_west, at_east)));
    }
  }
  return box;
}

}  // namespace

void raise_triangles(std::span<const glm::dvec3> positions, std::span<const glm::uvec3> triangles,
                     glm::ivec2 first, Grid<float>& heights) {
  const hn::CappedTag<double, 4> d;
  const hn::CappedTag<double, 1> single;
  const auto lanes = static_cast<double>(hn::Lanes(d));
  const ptrdiff_t pitch = heights.width();
  const glm::dvec2 low(first);
  const glm::dvec2 high = low + glm::dvec2(heights.width(), heights.height()) - 1.0;
  const auto sample = [&](double x, double y) {
    return &heights(static_cast<int>(x - low.x), static_cast<int>(y - low.y));
  };

  for (const glm::uvec3& corners : triangles) {
    Facet f{positions[corners.x], positions[corners.y], positions[corners.z]};
    const auto least = [](double p, double q, double r) { return std::min(std::min(p, q), r); };
    const auto most = [](double p, double q, double r) { return std::max(std::max(p, q), r); };
    const SampleBox box{std::max(std::ceil(least(f.a.x, f.b.x, f.c.x)), low.x),
                        std::max(std::ceil(least(f.a.y, f.b.y, f.c.y)), low.y),
                        std::min(std::floor(most(f.a.x, f.b.x, f.c.x)), high.x),
                        std::min(std::floor(most(f.a.y, f.b.y, f.c.y)), high.y)};
    if (box.west > box.east || box.south > box.north) continue;
    const double area = (f.b.x - f.a.x) * (f.c.y - f.a.y) - (f.b.y - f.a.y) * (f.c.x - f.a.x);
    if (area == 0) continue;
    if (area < 0) std::swap(f.b, f.c);
    const double per_area = 1 / std::abs(area);
    f.rise_to_b = (f.b.z - f.a.z) * per_area;
    f.rise_to_c = (f.c.z - f.a.z) * per_area;
    f.lowest = least(f.a.z, f.b.z, f.c.z);
    f.highest = most(f.a.z, f.b.z, f.c.z);

    const bool is_wide = box.east - box.west > 16;
    // NOLINTBEGIN(bugprone-float-loop-counter): the counters are whole numbers
    double x = box.west;
    for (; x <= box.east && x + lanes - 1 <= high.x; x += lanes) {
      const SampleBox rows = is_wide ? rows_between(f, box, x, x + lanes - 1) : box;
      if (rows.south > rows.north) continue;
      raise_columns(d, f, rows, x, sample(x, rows.south), pitch);
    }
    // The window's last columns have no room for a whole vector.
    for (; x <= box.east; x += 1) raise_columns(single, f, box, x, sample(x, box.south), pitch);
    // NOLINTEND(bugprone-float-loop-counter)
  }
}

}  // namespace talus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus {

HWY_EXPORT(raise_triangles);

TopSurface::TopSurface(glm::dvec2 origin, glm::dvec2 spacing, glm::ivec2 first, glm::ivec2 size)
    : origin_(origin),
      spacing_(spacing),
      first_(first),
      heights_(size.x, size.y, -std::numeric_limits<float>::infinity()) {}

void TopSurface::add(std::span<const glm::dvec3> positions, std::span<const glm::uvec3> triangles) {
  // Adding this and taking it away rounds to a multiple of 2^-20.
  constexpr double snap = 0x1.8p32;
  const glm::dvec2 per_metre = 1.0 / spacing_;
  in_samples_.resize(positions.size());
  std::ranges::transform(positions, in_samples_.begin(), [&](const glm::dvec3& position) {
    return glm::dvec3(((glm::dvec2(position) - origin_) * per_metre + snap) - snap, position.z);
  });
  HWY_DYNAMIC_DISPATCH(raise_triangles)(in_samples_, triangles, first_, heights_);
}

Grid<float> TopSurface::take() && {
  for (float& height : heights_.values()) {
    // Without vectors, Highway narrows minus infinity to the lowest float.
    height = height <= std::numeric_limits<float>::lowest() ? NAN : height;
  }
  return std::move(heights_);
}

}  // namespace talus
#endif
