#pragma once

#include <array>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "formats/vctr/json_part.h"
#include "talus/core/box.h"
#include "talus/core/frame.h"

namespace talus::vctr {

/// Reads west, south, east, north, lowest and highest. Radians become degrees, and east passes 180
/// across the antimeridian. Null heights, which CesiumJS's own samples have, are zero.
[[nodiscard]] inline Box3 parse_region(const Json& json, Frame frame) {
  std::array<double, 6> values{};
  if (!json.is_array() || json.size() != values.size()) fail("a region is not six numbers");
  const double farthest = frame == Frame::globe ? 7 : 1e15;
  for (size_t i = 0; i < values.size(); ++i) {
    const bool is_height = i >= 4;
    if (is_height && json[i].is_null()) continue;
    if (!json[i].is_number() || std::abs(json[i].get<double>()) > (is_height ? 1e15 : farthest)) {
      fail("a region is not six numbers: four angles in radians, and two heights");
    }
    const auto value = json[i].get<double>();
    values.at(i) = frame == Frame::globe && !is_height ? glm::degrees(value) : value;
  }
  Box3 region{{values[0], values[1], values[4]}, {values[2], values[3], values[5]}};
  if (frame == Frame::globe && region.high.x < region.low.x) region.high.x += 360;
  if (region.empty()) fail("a region ends before it starts");
  return region;
}

}  // namespace talus::vctr
