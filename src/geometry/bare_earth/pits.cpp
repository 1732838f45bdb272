#include "geometry/bare_earth/pits.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/bare_earth/local_plane.h"
#include "geometry/bare_earth/patches.h"

namespace talus::bare_earth {
namespace {

constexpr int most_low_neighbours = 4;
/// A neighbour that is fewer metres than this above a point is low.
constexpr float low_rise = 0.3F;

/// Settles most points without a search.
bool has_many_low_neighbours(const LowPoints& points, glm::ivec2 square) {
  int count = -1;
  SquareRange{square - 1, square + 2}.for_each([&](glm::ivec2 other) {
    count += static_cast<int>(at(points, other).z - at(points, square).z < low_rise);
  });
  return count > most_low_neighbours;
}

/// Whether the origin lies beneath a smooth surface. Ground that is seen through trees does not.
bool is_under_surface(Neighbours neighbours) {
  constexpr float smooth = 0.15F;
  constexpr float least_depth = 0.5F;
  const auto is_low = [](glm::vec3 offset) { return offset.z < low_rise; };
  if (neighbours.size() < 2 * most_low_neighbours ||
      std::ranges::count_if(neighbours.offsets(), is_low) > most_low_neighbours)
    return false;
  for (int left_out = 0; left_out <= most_low_neighbours; ++left_out) {
    const LocalPlane plane = fit_plane(neighbours);
    if (plane.roughness < smooth) return plane.height > std::max(least_depth, plane.distance / 4);
    const auto lowest = std::ranges::min_element(neighbours.offsets(), {}, [&](glm::vec3 offset) {
      return offset.z - plane.height_at(offset);
    });
    neighbours.remove(static_cast<int>(lowest - neighbours.offsets().begin()));
  }
  return false;
}

/// Looks in a ring, so that the points of one small cluster do not vouch for each other.
bool is_pit(const Grid<float>& heights, glm::ivec2 square, std::span<const int> ring) {
  const float* centre = &at(heights, square);
  constexpr float depth = 1;
  constexpr int most_level = 3;
  constexpr int least_above = 8;
  constexpr int above_for_each_level = 25;
  int level = 0;
  int above = 0;
  int below = 0;
  for (const int step : ring) {
    const float rise = centre[step] - *centre;
    above += static_cast<int>(rise > depth) & static_cast<int>(rise < no_height);
    below += static_cast<int>(rise < -depth);
    level += static_cast<int>(std::abs(rise) <= depth);
    if (level > most_level) return false;
  }
  // On a steep slope in a thin cloud, few are level too, but many are below.
  return level * above_for_each_level + 3 * below + least_above <= above;
}

}  // namespace

Marks all_but_pits(const LowPoints& points) {
  const Neighbourhood near(points, 12);
  const Marks present = all_points(points);
  Marks marks = present;
  for_each_point(points, [&](glm::ivec2 square) {
    if (!has_many_low_neighbours(points, square) &&
        is_under_surface(near.nearest(square, 12, present)))
      at(marks, square) = 0;
  });
  const Grid<float> heights = marked_heights(points, marks);
  const std::span<const int> ring = near.steps().subspan(Neighbourhood(points, 3).steps().size());
  for_each_marked(marks, [&](glm::ivec2 square) {
    if (is_pit(heights, square, ring)) at(marks, square) = 0;
  });
  return marks;
}

void drop_sunken_patches(const LowPoints& points, Marks& ground) {
  constexpr int widest_cluster = 12;
  constexpr int widest_gap = 24;
  struct Sides {
    int all = 0;
    int rising = 0;
  };
  const Grid<float> heights = marked_heights(points, ground);
  const SmoothPatches patches(
      heights, 5, [](const SquareLink& link) { return link.drop < 0.3F + 0.2F * link.length; });
  std::vector<Sides> sides(patches.size());
  for_each_link(heights, widest_gap, [&](const SquareLink& link) {
    const int high = patches.number_at(link.high);
    const int low = patches.number_at(link.low);
    if (high == low) return;
    ++sides[high].all;
    ++sides[low].all;
    sides[low].rising += static_cast<int>(link.drop > 1 + 0.08F * link.length);
  });
  for_each_marked(ground, [&](glm::ivec2 square) {
    const int number = patches.number_at(square);
    const auto [all, rising] = sides[number];
    if (patches[number].width() <= widest_cluster && all >= 3 && rising > 0.8 * all)
      at(ground, square) = 0;
  });
}

}  // namespace talus::bare_earth
