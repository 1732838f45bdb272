#include "geometry/bare_earth/low_points.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "core/rounding.h"

namespace talus::bare_earth {
namespace {

/// One point in this many may be passed over as noise. More would lose the ground under trees.
constexpr int points_for_each_stray = 40;
/// A point is not alone if `company` others lie within `company_height` metres above it.
constexpr int company = 3;
constexpr float company_height = 0.15F;

/// The lowest few points of a square, in an order that does not depend on how they came.
class LowestFew {
 public:
  void add(LowPoint point) {
    int place = std::min(count_, capacity);
    count_ += static_cast<int>(count_ < std::numeric_limits<uint16_t>::max());
    for (; place > 0 && is_below(point, lowest_[place - 1]); --place) {
      if (place < capacity) lowest_[place] = lowest_[place - 1];
    }
    if (place < capacity) lowest_[place] = point;
  }

  [[nodiscard]] LowPoint chosen() const {
    const int last = std::min(count_ / points_for_each_stray, capacity - company - 1);
    int rank = 0;
    while (rank < last && is_alone(rank)) ++rank;
    // Where all are alone, as in a thicket, the lowest is the likeliest to be ground.
    LowPoint point = lowest_[rank > 0 && is_alone(rank) ? 0 : rank];
    point.count = static_cast<uint8_t>(std::min(count_, 255));
    if (count_ >= 2 * capacity) {
      const float spread = lowest_.back().z - lowest_[2 + rank].z;
      // This fits the tail of a normal distribution, for 50 to 2,000 points.
      const float deviation =
          spread * std::sqrt(std::sqrt(static_cast<float>(std::min(count_, 2000)))) / 3.4F;
      point.spread = static_cast<uint8_t>(std::min(deviation * 1000, 255.0F));
    }
    return point;
  }

 private:
  static constexpr int capacity = 19;

  static bool is_below(LowPoint a, LowPoint b) {
    return a.z != b.z ? a.z < b.z : std::tie(a.x, a.y) < std::tie(b.x, b.y);
  }
  [[nodiscard]] bool is_alone(int rank) const {
    return lowest_[rank + company].z - lowest_[rank].z > company_height;
  }

  int count_ = 0;
  std::array<LowPoint, capacity> lowest_;
};

}  // namespace

LowPoints read_low_points(const BareEarth::Points& points, glm::ivec2 corner, int side) {
  const glm::dvec2 low(corner);
  std::vector<LowestFew> squares;
  Grid<int> places;
  points(Box2{low, low + static_cast<double>(side)}, [&](BareEarth::Batch batch) {
    for (const glm::dvec3& point : batch) {
      if (!is_usable(point)) continue;
      const glm::ivec2 square(floor_int(point.x), floor_int(point.y));
      if (!SquareRange{corner, corner + side}.contains(square)) continue;
      if (places.empty()) {
        places = Grid<int>(side, side, -1);
        squares.reserve(places.values().size());
      }
      int& place = at(places, square - corner);
      if (place < 0) {
        place = static_cast<int>(squares.size());
        squares.emplace_back();
      }
      const auto step = [](double part) {
        return static_cast<uint8_t>(std::min(part * LowPoint::steps, LowPoint::steps - 1.0));
      };
      squares[place].add(
          {static_cast<float>(point.z), step(point.x - square.x), step(point.y - square.y)});
    }
  });

  LowPoints chosen(places.width(), places.height());
  std::ranges::transform(places.values(), chosen.values().begin(), [&](int place) {
    return place < 0 ? LowPoint{} : squares[place].chosen();
  });
  return chosen;
}

Marks all_points(const LowPoints& points) {
  Marks marks(points.width(), points.height());
  std::ranges::transform(points.values(), marks.values().begin(), &LowPoint::present);
  return marks;
}

Grid<float> marked_heights(const LowPoints& points, const Marks& marks) {
  Grid<float> heights(points.width(), points.height());
  std::ranges::transform(
      points.values(), marks.values(), heights.values().begin(),
      [](LowPoint point, uint8_t mark) { return mark != 0 ? point.z : no_height; });
  return heights;
}

}  // namespace talus::bare_earth
