#include "geometry/bare_earth/low_points.h"

#include <algorithm>
#include <vector>

#include "core/rounding.h"
#include "geometry/bare_earth/local_plane.h"
#include "geometry/bare_earth/lowest_few.h"

namespace talus::bare_earth {
namespace {

/// Chooses the points of a few squares. A point beneath a thin layer of others is noise under the
/// ground, or ground under leaves, and only the squares round it tell which.
class SquareGroup {
 public:
  static constexpr int side = 8;

  SquareGroup(std::span<const LowestFew> squares, const Grid<int>& places, glm::ivec2 corner,
              LowPoints& chosen)
      : range_{corner, corner + side}, chosen_(chosen) {
    constexpr float thin = 0.7F;
    range_.for_each([&](glm::ivec2 square) {
      if (at(places, square) < 0) return;
      const LowestFew& few = squares[at(places, square)];
      const int usual = few.usual_rank();
      const int layer = few.rank_of_layer(thin);
      at(chosen, square) = few.chosen(usual);
      points_ += few.count();
      if (few.thickness_above(layer) <= thin) points_on_surface_ += few.count();
      if (layer <= usual) return;
      points_beneath_ += layer;
      covered_.push_back({square, few.chosen(layer)});
    });
  }

  void pass_over_noise() {
    constexpr int points_for_each_stray = 30;
    // Ground under a ragged canopy is too rare to lose.
    if (points_on_surface_ < 0.7 * points_) return;
    const bool are_many = points_beneath_ * points_for_each_stray > points_;
    std::vector<Covered> noise;
    for (const Covered& one : covered_) {
      if (!adjoins_open_ground(one.square) && !(are_many && fits_the_others(one.square)))
        noise.push_back(one);
    }
    for (const auto& [square, layer] : noise) at(chosen_, square) = layer;
  }

 private:
  struct Covered {
    glm::ivec2 square;
    LowPoint layer;
  };

  /// As at the edge of a roof.
  [[nodiscard]] bool adjoins_open_ground(glm::ivec2 square) const {
    bool adjoins = false;
    SquareRange{square - 1, square + 2}.within(range_).for_each([&](glm::ivec2 other) {
      adjoins = adjoins || (std::abs(at(chosen_, other).z - at(chosen_, square).z) < 0.3F &&
                            std::ranges::count(covered_, other, &Covered::square) == 0);
    });
    return adjoins;
  }

  [[nodiscard]] bool fits_the_others(glm::ivec2 square) const {
    constexpr float smooth = 0.4F;
    const glm::vec3 origin = at(chosen_, square).position();
    Neighbours others;
    for (const Covered& other : covered_) {
      const glm::ivec2 step = other.square - square;
      if (step == glm::ivec2(0) || std::abs(step.x) + std::abs(step.y) > 5) continue;
      if (others.size() < Neighbours::capacity)
        others.add(at(chosen_, other.square).position() - origin + glm::vec3(step, 0));
    }
    if (others.size() < 4) return true;
    const LocalPlane plane = fit_plane(others);
    return plane.roughness < smooth && std::abs(plane.height) < smooth;
  }

  SquareRange range_;
  LowPoints& chosen_;
  std::vector<Covered> covered_;
  int points_ = 0;
  int points_on_surface_ = 0;
  int points_beneath_ = 0;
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
  SquareRange{{0, 0}, range_of(places).end / SquareGroup::side}.for_each([&](glm::ivec2 group) {
    SquareGroup(squares, places, group * SquareGroup::side, chosen).pass_over_noise();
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
