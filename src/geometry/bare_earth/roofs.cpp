#include "geometry/bare_earth/roofs.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/bare_earth/patches.h"

namespace talus::bare_earth {
namespace {

constexpr int roof_step = PointBlock::coarse_step;
/// In coarse squares. Walls cast shadows with no points.
constexpr int longest_roof_link = 4;
constexpr int least_roof_squares = 25;
/// Low noise makes smaller hollows, with walls all round.
constexpr int least_yard_squares = 8;
/// In metres. A higher drop is a cliff.
constexpr float lowest_wall = 2;
constexpr float highest_wall = 40;

/// What lies around a patch, counted in sides of squares.
struct RoofOutline {
  int walls = 0;
  int others = 0;
  int links_inside = 0;
  int links_out = 0;
};

class RoofSearch {
 public:
  RoofSearch(const BlockWindow& blocks, const SquareRange& range)
      : blocks_(blocks),
        corner_(range.low),
        heights_(coarse_heights(blocks, range)),
        patches_(heights_, longest_roof_link, lowest_wall, 0) {}

  /// Calls `visit` with each coarse square of a roof, and its height.
  template <class Visit>
  void for_each_roof_square(const Visit& visit) const {
    const std::vector<RoofOutline> outlines = trace_outlines();
    range_of(heights_).for_each([&](glm::ivec2 square) {
      if (at(heights_, square) == no_height) return;
      const int number = patches_.number_at(square);
      const RoofOutline& outline = outlines[number];
      // Sides where the data ends count against it, so the top of a cliff across a cloud stays.
      const int open = 4 * patches_[number].squares - 2 * outline.links_inside - outline.links_out;
      const glm::ivec2 size = patches_[number].range.size();
      if (outline.walls > std::max(3 * (outline.others + open) / 2, size.x + size.y))
        visit(square + corner_, at(heights_, square));
    });
  }

 private:
  [[nodiscard]] bool has_size_of_roof(int number) const {
    return patches_[number].squares >= least_roof_squares &&
           patches_[number].width() * roof_step <= longest_roof;
  }

  [[nodiscard]] std::vector<RoofOutline> trace_outlines() const {
    std::vector<RoofOutline> outlines(patches_.size());
    for_each_link(heights_, longest_roof_link, [&](const SquareLink& link) {
      const int high = patches_.number_at(link.high);
      const int low = patches_.number_at(link.low);
      if (high == low) {
        ++outlines[high].links_inside;
        return;
      }
      ++outlines[high].links_out;
      ++outlines[low].links_out;
      if (has_size_of_roof(high) && patches_[low].squares >= least_yard_squares)
        ++(is_wall(link) ? outlines[high].walls : outlines[high].others);
      // Trees beside a roof, and what stands on it, say nothing.
      if (patches_[high].squares >= least_roof_squares) ++outlines[low].others;
    });
    return outlines;
  }

  /// From a square to the next one along `way` that has a height.
  [[nodiscard]] float drop_beyond(glm::ivec2 square, glm::ivec2 way) const {
    for (int length = 1; length <= longest_roof_link; ++length) {
      const glm::ivec2 next = square + way * length;
      if (range_of(heights_).contains(next) && at(heights_, next) != no_height)
        return at(heights_, square) - at(heights_, next);
    }
    return 0;
  }

  /// Whether the link's drop comes all at once, and is not part of a longer slope.
  [[nodiscard]] bool is_wall(const SquareLink& link) const {
    const glm::ivec2 way = (link.low - link.high) / link.length;
    if (drop_beyond(link.low, way) > link.drop / 2 || link.drop > highest_wall) return false;

    const SquareRange strip{(glm::min(link.high, link.low) + corner_) * roof_step,
                            (glm::max(link.high, link.low) + corner_ + 1) * roof_step};
    const LowPoints points = points_of(blocks_, strip, 0);
    const int axis = way.x != 0 ? 0 : 1;
    std::vector<float> profile(strip.size()[axis], no_height);
    for_each_point(points, [&](glm::ivec2 square) {
      profile[square[axis]] = std::min(profile[square[axis]], at(points, square).z);
    });
    std::erase(profile, no_height);
    return std::ranges::adjacent_find(profile, [&](float a, float b) {
             return std::abs(a - b) > std::max(lowest_wall, 0.6F * link.drop);
           }) != profile.end();
  }

  const BlockWindow& blocks_;
  glm::ivec2 corner_;
  Grid<float> heights_;
  SmoothPatches patches_;
};

}  // namespace

Marks wide_roofs(const BlockWindow& blocks, const LowPoints& points, glm::ivec2 corner) {
  const SquareRange window{{0, 0}, range_of(blocks).end * PointBlock::side};
  const RoofSearch search(blocks, coarse_range(occupied_part(blocks, window)));
  Marks roofs(points.width(), points.height());
  search.for_each_roof_square([&](glm::ivec2 coarse, float height) {
    // The squares at a roof's edge have the height of the ground, but hold some of the roof too.
    const SquareRange around{(coarse - 2) * roof_step, (coarse + 3) * roof_step};
    around.moved(-corner).within(range_of(points)).for_each([&](glm::ivec2 square) {
      if (at(points, square).z > height - lowest_wall / 2) at(roofs, square) = 1;
    });
  });
  return roofs;
}

}  // namespace talus::bare_earth
