#include "cook/globe/shaping.h"

#include "core/globe.h"

namespace talus::globe {
namespace {

/// A square's point is off its middle, where the borders of smaller tiles would run through it.
constexpr glm::dvec2 within_square(0.4714, 0.5236);

/// Along the outline of the data, squares are split down to this many pixels.
constexpr double outline_pixels = 8;

bool has_data(const HeightSample& sample) { return sample.measured() || sample.in_small_void; }

class Shaper {
 public:
  Shaper(const LoadedGround& ground, double finest_pixel)
      : ground_(ground), has_joins_(ground.may_have_joins()), finest_pixel_(finest_pixel) {}

  void add_square(glm::dvec2 corner, double side, bool is_part) {
    const glm::dvec2 position = corner + side * within_square;
    const HeightSample sample = ground_.at(position);
    if (finest_pixel_ > 0 &&
        (crosses_outline(corner, side, sample) || misses_join(corner, side, sample))) {
      for (int quadrant = 0; quadrant < 4; ++quadrant)
        add_square(corner + glm::dvec2(quadrant & 1, quadrant >> 1) * (side / 2), side / 2, true);
    } else if (!sample.measured() || sample.is_in_join()) {
      points.push_back(
          {position, sample, side, sample.is_in_join() || (is_part && !sample.in_small_void)});
    }
  }

  std::vector<ShapingPoint> points;

 private:
  [[nodiscard]] bool crosses_outline(glm::dvec2 corner, double side,
                                     const HeightSample& inside) const {
    for (int quadrant = 0; quadrant < 4 && side > outline_pixels * finest_pixel_; ++quadrant) {
      const glm::dvec2 other = corner + glm::dvec2(quadrant & 1, quadrant >> 1) * side;
      if (ground_.is_measured(other) != inside.measured() &&
          has_data(ground_.from_data_at(other)) != has_data(inside)) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool misses_join(glm::dvec2 corner, double side, const HeightSample& inside) const {
    if (!has_joins_ || side <= 2 * finest_pixel_) return false;
    const double metres = side * metres_per_degree;
    if (metres > inside.grain) return true;
    // A join may cross the square and miss its point.
    for (int quadrant = 0; quadrant < 4 && !inside.is_in_join(); ++quadrant) {
      const glm::dvec2 other = corner + glm::dvec2(quadrant & 1, quadrant >> 1) * side;
      if (metres > ground_.from_data_at(other).grain) return true;
    }
    return false;
  }

  const LoadedGround& ground_;
  bool has_joins_;
  double finest_pixel_;
};

}  // namespace

std::vector<ShapingPoint> shaping_points(const LoadedGround& ground, const Box2& cell, int across,
                                         double finest_pixel) {
  if (!ground.has_gaps() && !ground.may_have_joins()) return {};
  Shaper shaper(ground, finest_pixel);
  const double side = cell.size().x / across;
  for (int y = 0; y < across; ++y) {
    for (int x = 0; x < across; ++x)
      shaper.add_square(cell.low + side * glm::dvec2(x, y), side, false);
  }
  return std::move(shaper.points);
}

}  // namespace talus::globe
