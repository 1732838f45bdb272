#include "sources/las/las_points.h"

#include <algorithm>
#include <limits>

#include "core/fail.h"

namespace talus {
namespace {

constexpr size_t las_returns_byte = 14;
constexpr size_t las_flags_byte = 15;

/// Where a format keeps what talus needs, besides the position.
struct LasPointBits {
  size_t class_byte;
  uint8_t class_mask;
  uint8_t withheld_mask;
  int return_bits;
};

LasPointBits las_point_bits(const LasLayout& layout) {
  if (layout.has_wide_points()) return {16, 0xff, 0x04, 4};
  // The flags came with LAS 1.1.
  if (layout.minor_version == 0) return {las_flags_byte, 0xff, 0, 3};
  return {las_flags_byte, 0x1f, 0x80, 3};
}

void check_las_bounds(const LasLayout& layout, const Box3& found) {
  const Box3 allowed = layout.loose_bounds();
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_below = found.low[axis] < allowed.low[axis];
    if (!is_below && found.high[axis] <= allowed.high[axis]) continue;
    fail("{}: a point has {} = {:.10g}, outside the bounds in its header, {:.10g} to {:.10g}. {}",
         layout.path, "xyz"[axis], is_below ? found.low[axis] : found.high[axis],
         layout.bounds.low[axis], layout.bounds.high[axis], las_header_advice);
  }
}

}  // namespace

Box3 unpack_las_points(const LasLayout& layout, const uint8_t* stored, std::span<LasPoint> points) {
  if (points.empty()) return {};
  // Copies, since the compiler must assume that writing a byte changes anything else.
  const LasPointBits bits = las_point_bits(layout);
  const glm::dvec3 scale = layout.scale;
  const glm::dvec3 offset = layout.offset;
  const size_t size = layout.point_size;
  const unsigned return_mask = (1U << bits.return_bits) - 1;
  glm::ivec3 low(std::numeric_limits<int32_t>::max());
  glm::ivec3 high(std::numeric_limits<int32_t>::min());
  for (LasPoint& point : points) {
    const auto x = las_field<int32_t>(stored, 0);
    const auto y = las_field<int32_t>(stored, 4);
    const auto z = las_field<int32_t>(stored, 8);
    low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
    high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
    const unsigned number = stored[las_returns_byte] & return_mask;
    const unsigned returns = (stored[las_returns_byte] >> bits.return_bits) & return_mask;
    point.position = glm::dvec3(x, y, z) * scale + offset;
    point.classification = stored[bits.class_byte] & bits.class_mask;
    point.is_withheld = (stored[las_flags_byte] & bits.withheld_mask) != 0;
    point.is_last_return = number == 0 || number >= returns;
    stored += size;
  }
  Box3 found;
  found.add(glm::dvec3(low) * scale + offset);
  found.add(glm::dvec3(high) * scale + offset);
  check_las_bounds(layout, found);
  return found;
}

void store_las_classes(const LasLayout& layout, std::span<const LasPoint> points, uint8_t* stored) {
  const LasPointBits bits = las_point_bits(layout);
  for (const LasPoint& point : points) {
    if (point.classification > bits.class_mask) {
      fail("{}: its point format, {}, has no room for class {}. Convert it to LAS 1.4, format 6.",
           layout.path, layout.point_format, point.classification);
    }
    stored[bits.class_byte] = (stored[bits.class_byte] & ~bits.class_mask) | point.classification;
    stored += layout.point_size;
  }
}

}  // namespace talus
