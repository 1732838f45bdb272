#include "geometry/bare_earth/ground_points.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/bare_earth/local_plane.h"
#include "geometry/bare_earth/openings.h"
#include "geometry/bare_earth/pits.h"
#include "geometry/bare_earth/walled_patches.h"

// The allowances here act together. After changing one, run `scripts/bench classify`.
namespace talus::bare_earth {
namespace {

/// Unmarks the points that stand over or under the plane of their neighbours, such as low shrubs.
void drop_rough_points(const LowPoints& points, Marks& ground) {
  constexpr Allowance over{
      .base = 0.18F, .for_distance = 0.055F, .for_slope = 0.2F, .for_roughness = 0.5F};
  constexpr Allowance under{.base = 0.5F, .for_distance = 0.1F, .for_roughness = 2};
  const Neighbourhood near(points, search_radius);
  const Marks before = ground;
  for_each_marked(before, [&](glm::ivec2 square) {
    const Neighbours neighbours = near.nearest(square, 16, before);
    if (neighbours.size() < 3) return;
    const LocalPlane plane = fit_plane(neighbours);
    // Between points that are far apart, the ground itself may bend.
    const float bend = 0.4F * std::max(plane.distance - 5, 0.0F);
    if (-plane.height > over.of(plane) + bend || plane.height > under.of(plane) + bend)
      at(ground, square) = 0;
  });
}

/// Adds to the ground the points that continue it. Each round judges by the ground as it was
/// before the round, so the order of the points does not count.
class GroundGrowth {
 public:
  GroundGrowth(const LowPoints& points, const Grid<float>& prominence, Marks& ground)
      : points_(points),
        prominence_(prominence),
        ground_(ground),
        present_(all_points(points)),
        near_(points, radius) {
    for_each_point(points, [&](glm::ivec2 square) {
      if (at(ground, square) == 0) waiting_.push_back(square);
    });
  }

  /// Spreads over smooth ground. More rounds would take it over bridges.
  void spread() {
    constexpr int rounds = 8;
    Grid<int> last_change(points_.width() / radius + 1, points_.height() / radius + 1);
    for (int round = 0; round < rounds; ++round) {
      const std::vector<glm::ivec2> won = win([&](glm::ivec2 square) {
        return at(last_change, square / radius) == round && continues_ground(square);
      });
      for (const glm::ivec2 square : won) {
        SquareRange{square / radius - 1, square / radius + 2}.for_each(
            [&](glm::ivec2 area) { at(last_change, area) = round + 1; });
      }
    }
  }

  /// Takes in rough ground and the faces of cliffs. Nothing spreads from these, as a point half way
  /// up a cliff may be level with a roof.
  void finish() {
    win([&](glm::ivec2 square) { return fits_rough_ground(square); });
  }

 private:
  static constexpr int radius = 8;
  static constexpr int usual_neighbours = 10;

  template <class Test>
  std::vector<glm::ivec2> win(const Test& test) {
    std::vector<glm::ivec2> won;
    std::erase_if(waiting_, [&](glm::ivec2 square) {
      const bool passes = test(square);
      if (passes) won.push_back(square);
      return passes;
    });
    for (const glm::ivec2 square : won) at(ground_, square) = 1;
    return won;
  }

  /// The share of an allowance that a point gets. It is half for one that stood out by `halving`
  /// metres, and nearly so for the lowest of many, which would be on the ground if any were.
  [[nodiscard]] float trust(glm::ivec2 square, float halving) const {
    const float crowd = std::max<float>(at(points_, square).count, 2) / 2;
    return (0.5F + 0.5F / std::sqrt(crowd)) / (1 + at(prominence_, square) / halving);
  }

  [[nodiscard]] bool continues_ground(glm::ivec2 square) const {
    const Neighbours neighbours = near_.nearest(square, usual_neighbours, ground_);
    return neighbours.size() >= 3 &&
           (continues_surface(square, neighbours) || continues_own_level(square));
  }

  [[nodiscard]] bool continues_surface(glm::ivec2 square, const Neighbours& neighbours) const {
    constexpr Allowance roughness{.base = 0.3F, .for_distance = 0.05F};
    constexpr Allowance over{.base = 0.25F, .for_distance = 0.075F, .for_slope = 0.4F};
    constexpr Allowance under{.base = 0.5F, .for_distance = 0.15F, .for_slope = 0.5F};
    const LocalPlane plane = fit_plane(neighbours);
    return plane.roughness < roughness.of(plane) && plane.height < under.of(plane) &&
           -plane.height < over.of(plane) * trust(square, 10);
  }

  /// At the top of a cliff, only the ground on that side tells. It must be among the very nearest
  /// points, or the ground would leap from a terrace to a roof of the same height.
  [[nodiscard]] bool continues_own_level(glm::ivec2 square) const {
    constexpr Allowance apart{.base = 0.2F, .for_distance = 0.045F, .for_slope = 0.2F};
    constexpr LevelBand level{.height = 0.3F, .slope = 0.3F};
    const Neighbours neighbours = near_.nearest(square, 12, present_, ground_);
    if (neighbours.size() < 3) return false;
    const LocalPlane plane = fit_plane(neighbours, level);
    const auto is_on_plane = [&](glm::vec3 offset) {
      return std::abs(offset.z - plane.height_at(offset)) < level.height;
    };
    return std::abs(plane.height) < apart.of(plane) * trust(square, 20) &&
           std::ranges::count_if(neighbours.offsets(), is_on_plane) >= 3;
  }

  [[nodiscard]] bool fits_rough_ground(glm::ivec2 square) const {
    constexpr Allowance over{
        .base = 0.35F, .for_distance = 0.05F, .for_slope = 0.9F, .for_roughness = 0.8F};
    constexpr Allowance under{
        .base = 0.5F, .for_distance = 0.15F, .for_slope = 0.5F, .for_roughness = 1};
    constexpr float roughness_of_cliff = 0.5F;
    const Neighbours neighbours = near_.nearest(square, usual_neighbours, ground_);
    if (neighbours.size() < 3) return false;
    const LocalPlane plane = fit_plane(neighbours);
    const bool is_below_edge =
        plane.roughness > roughness_of_cliff &&
        std::ranges::any_of(neighbours.offsets().first(std::min(neighbours.size(), 6)),
                            [](glm::vec3 offset) { return offset.z > 0; });
    return plane.height < under.of(plane) &&
           (is_below_edge || -plane.height < over.of(plane) * trust(square, 10));
  }

  const LowPoints& points_;
  const Grid<float>& prominence_;
  Marks& ground_;
  Marks present_;
  Neighbourhood near_;
  std::vector<glm::ivec2> waiting_;
};

}  // namespace

Marks find_ground_points(const LowPoints& points, const Grid<glm::vec2>& gradients,
                         const Marks& roofs) {
  Grid<float> slopes(points.width(), points.height());
  std::ranges::transform(gradients.values(), slopes.values().begin(),
                         [](glm::vec2 gradient) { return glm::length(gradient); });
  Marks ground = all_but_pits(points);
  const Grid<float> prominence = prominences(marked_heights(points, ground), slopes);
  drop_walled_patches(points, gradients, ground);
  for_each_marked(ground, [&](glm::ivec2 square) {
    if (at(prominence, square) > 0 || at(roofs, square) != 0) at(ground, square) = 0;
  });
  drop_sunken_patches(points, ground);
  drop_rough_points(points, ground);
  GroundGrowth growth(points, prominence, ground);
  growth.spread();
  growth.finish();
  return ground;
}

}  // namespace talus::bare_earth
