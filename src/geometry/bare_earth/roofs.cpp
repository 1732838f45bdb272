#include "geometry/bare_earth/roofs.h"

#include <algorithm>
#include <cmath>
#include <utility>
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
/// In metres.
constexpr float lowest_wall = 2;
/// Beyond this length, or this mean height of its walls, only a rectangle is a roof and not a mesa.
constexpr int usual_roof = 240;
constexpr float usual_wall = 40;

/// What lies around a patch, counted in sides of squares.
struct RoofOutline {
  int walls = 0;
  float wall_heights = 0;
  int others = 0;
  /// Those that rise to another roof, which `others` leaves out.
  int under_roofs = 0;
  int links_inside = 0;
  int links_out = 0;
};

class RoofSearch {
 public:
  RoofSearch(const BlockWindow& blocks, const SquareRange& range)
      : blocks_(blocks),
        corner_(range.low),
        heights_(coarse_heights(blocks, range)),
        patches_(heights_, longest_roof_link,
                 [this](const SquareLink& link) { return is_smooth(link); }),
        outlines_(trace_outlines(std::vector<bool>(patches_.size()))) {}

  /// Whether what may be a roof runs from `part` out of `window`. Both are in coarse squares.
  [[nodiscard]] bool may_cut_a_roof(const SquareRange& part, const SquareRange& window) const {
    const SquareRange inside = window.grown(-longest_roof_link);
    for (int i = 0; i < std::ssize(outlines_); ++i) {
      const SquareRange range = patches_[i].range.moved(corner_);
      if (outlines_[i].walls > std::max(outlines_[i].others, patches_[i].width()) &&
          !range.within(part).empty() && range.within(inside).size() != range.size())
        return true;
    }
    return false;
  }

  /// Calls `visit` with each coarse square of a roof, and the least height of its eaves.
  template <class Visit>
  void for_each_roof_square(const Visit& visit) const {
    // The second search finds the roofs that carry those of the first.
    const std::vector<bool> is_roof = find_roofs(trace_outlines(find_roofs(outlines_)));
    range_of(heights_).for_each([&](glm::ivec2 square) {
      if (at(heights_, square) != no_height && is_roof[patches_.number_at(square)])
        visit(square + corner_, at(heights_, square) - pitch_at(square));
    });
  }

 private:
  [[nodiscard]] bool has_size_of_roof(int number) const {
    return patches_[number].squares >= least_roof_squares &&
           patches_[number].width() * roof_step <= longest_roof;
  }

  [[nodiscard]] bool has_walls_of_roof(int number, const RoofOutline& outline) const {
    const SmoothPatches::Patch& patch = patches_[number];
    if (outline.walls <= patch.range.size().x + patch.range.size().y) return false;
    const float height = outline.wall_heights / outline.walls;
    const bool is_long = patch.width() * roof_step > usual_roof;
    if ((is_long || height > usual_wall) && !patches_.is_rectangle(number)) return false;

    // Sides where the data ends count against it, so the top of a cliff across a cloud stays. Lower
    // walls than these are quays and terraces.
    const int open = 4 * patch.squares - 2 * outline.links_inside - outline.links_out;
    if (!is_long && 2 * outline.walls > 3 * (outline.others + outline.under_roofs + open))
      return height >= 3;
    // A long roof, or one that carries another, must be plainer.
    return 2 * outline.walls > 5 * outline.others + 16 * open && height >= 4;
  }

  [[nodiscard]] std::vector<bool> find_roofs(const std::vector<RoofOutline>& outlines) const {
    std::vector<bool> is_roof(outlines.size());
    for (int i = 0; i < std::ssize(outlines); ++i) is_roof[i] = has_walls_of_roof(i, outlines[i]);
    return is_roof;
  }

  [[nodiscard]] std::vector<RoofOutline> trace_outlines(const std::vector<bool>& is_roof) const {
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
      if (has_size_of_roof(high) && patches_[low].squares >= least_yard_squares) {
        const float wall = wall_height(link);
        ++(wall > 0 ? outlines[high].walls : outlines[high].others);
        outlines[high].wall_heights += wall;
      }
      // Trees beside a roof, and what stands on it, say nothing.
      if (patches_[high].squares >= least_roof_squares)
        ++(is_roof[high] ? outlines[low].under_roofs : outlines[low].others);
    });
    return outlines;
  }

  /// The largest rise from a square to one of its patch beside it.
  [[nodiscard]] float pitch_at(glm::ivec2 square) const {
    float rise = 0;
    SquareRange{square - 1, square + 2}.within(range_of(heights_)).for_each([&](glm::ivec2 other) {
      if (at(heights_, other) != no_height &&
          patches_.number_at(other) == patches_.number_at(square))
        rise = std::max(rise, at(heights_, other) - at(heights_, square));
    });
    return rise;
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

  /// The largest fall from one metre to the next along a link, of the lowest points across it.
  [[nodiscard]] float largest_step(const SquareLink& link) const {
    const glm::ivec2 way = (link.low - link.high) / link.length;
    const glm::ivec2 across(std::abs(way.y), std::abs(way.x));
    float largest = 0;
    float before = no_height;
    for (const glm::ivec2 end : {link.high, link.low}) {
      const glm::ivec2 first = (end + corner_) * roof_step - glm::min(way, 0) * (roof_step - 1);
      const LowPoints& points = at(blocks_, first / PointBlock::side)->points;
      for (int i = 0; i < roof_step; ++i) {
        float lowest = no_height;
        for (int j = 0; j < roof_step; ++j) {
          const float z = at(points, first % PointBlock::side + way * i + across * j).z;
          if (z >= at(heights_, end)) lowest = std::min(lowest, z);
        }
        if (lowest == no_height) continue;
        if (before != no_height) largest = std::max(largest, before - lowest);
        before = lowest;
      }
    }
    return largest;
  }

  /// A pitched roof drops as far as a low wall does, and on a hillside a wall can drop less.
  [[nodiscard]] bool is_smooth(const SquareLink& link) const {
    constexpr float level = 0.5F;
    constexpr float steepest = 6;
    if (link.drop < level) return true;
    return link.drop < steepest &&
           largest_step(link) < (link.drop < lowest_wall ? lowest_wall : 1.3F);
  }

  /// Zero unless the link's drop comes all at once, and is not part of a longer slope.
  [[nodiscard]] float wall_height(const SquareLink& link) const {
    const glm::ivec2 way = (link.low - link.high) / link.length;
    if (drop_beyond(link.low, way) > link.drop / 2) return 0;
    const float step = largest_step(link);
    return step > std::max(lowest_wall, 0.6F * link.drop) ? step : 0;
  }

  const BlockWindow& blocks_;
  glm::ivec2 corner_;
  Grid<float> heights_;
  SmoothPatches patches_;
  std::vector<RoofOutline> outlines_;
};

}  // namespace

WideRoofs wide_roofs(const BlockWindow& blocks, const LowPoints& points, glm::ivec2 corner) {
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
  return {std::move(roofs), search.may_cut_a_roof(coarse_range(range_of(points).moved(corner)),
                                                  coarse_range(window))};
}

}  // namespace talus::bare_earth
