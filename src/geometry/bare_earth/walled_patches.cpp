#include "geometry/bare_earth/walled_patches.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <utility>
#include <vector>

#include "geometry/bare_earth/patches.h"

namespace talus::bare_earth {
namespace {

/// In metres. A tile's margin holds all of such a patch, and the gaps round it.
constexpr int widest_walled_patch = 56;
constexpr int widest_wall_shadow = 6;
/// Smaller patches are parts of trees, and say nothing of a roof beside them.
constexpr int least_patch_squares = 20;

/// The links from a patch to others.
struct PatchSides {
  int falling = 0;
  /// Those among the falling ones that are high.
  int walls = 0;
  int rising = 0;

  [[nodiscard]] bool enclose(const SmoothPatches::Patch& patch) const {
    const int outline = 2 * (patch.range.size().x + patch.range.size().y);
    return patch.squares >= least_patch_squares && patch.width() <= widest_walled_patch &&
           falling > 0.7 * outline && walls > 0.4 * outline && rising < 0.1 * outline;
  }
};

}  // namespace

void drop_walled_patches(const LowPoints& points, const Grid<glm::vec2>& gradients, Marks& marks) {
  const auto drop_beyond_hill = [&](const SquareLink& link) {
    const glm::vec2 way =
        glm::vec2(link.low - link.high) +
        glm::vec2(at(points, link.low).position() - at(points, link.high).position());
    return link.drop + glm::dot(at(gradients, link.high), way);
  };
  const Grid<float> heights = marked_heights(points, marks);
  // A flat roof is smooth though it does not follow the hill.
  const SmoothPatches patches(heights, 2, [&](const SquareLink& link) {
    return (link.length == 1 && link.drop < 0.2F) || std::abs(drop_beyond_hill(link)) < 0.5F;
  });

  std::vector<PatchSides> sides(patches.size());
  for_each_link(heights, widest_wall_shadow, [&](const SquareLink& link) {
    int high = patches.number_at(link.high);
    int low = patches.number_at(link.low);
    if (high == low) return;
    const float drop = drop_beyond_hill(link);
    if (drop < 0) std::swap(high, low);
    ++sides[high].falling;
    sides[high].walls += static_cast<int>(std::abs(drop) > 1.5F + 0.5F * link.length);
    sides[low].rising += static_cast<int>(patches[high].squares >= least_patch_squares);
  });
  for_each_marked(marks, [&](glm::ivec2 square) {
    const int number = patches.number_at(square);
    if (sides[number].enclose(patches[number])) at(marks, square) = 0;
  });
}

}  // namespace talus::bare_earth
