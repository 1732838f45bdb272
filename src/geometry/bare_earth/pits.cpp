#include "geometry/bare_earth/pits.h"

#include "geometry/bare_earth/nearby.h"

namespace talus::bare_earth {
namespace {

bool is_pit(const LowPoints& points, glm::ivec2 square) {
  const float z = points(square.x, square.y).z;
  int level = 0;
  int above = 0;
  for (const glm::ivec2 step : steps_within(12)) {
    const LowPoint other = points(square.x + step.x, square.y + step.y);
    if (!other.present()) continue;
    const float allowed = 1.0F + 0.1F * std::sqrt(float(step.x * step.x + step.y * step.y));
    if (other.z - z > allowed)
      ++above;
    else if (z - other.z < allowed && ++level > 12)
      return false;
  }
  return level < above * 0.04F;
}

}  // namespace

Marks all_but_pits(const LowPoints& points) {
  Marks marks(points.width(), points.height());
  for_each_point(points, [&](glm::ivec2 square) {
    marks(square.x, square.y) = static_cast<uint8_t>(!is_pit(points, square));
  });
  return marks;
}

}  // namespace talus::bare_earth
