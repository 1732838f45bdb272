#include "world/earthworks/shaped_ground.h"

namespace talus {
namespace {

/// Marks the high corners of each quad that reaches into a bore. With all of them gone, no mesher
/// can close the opening with another diagonal.
void mark_holes(const Prisms& bores, const Box3& bore, const SampleWindow& window,
                const Grid<float>& heights, Grid<uint8_t>& holes) {
  const auto [first_x, last_x] = window.between(0, bore.low.x - window.spacing.x, bore.high.x);
  const auto [first_y, last_y] = window.between(1, bore.low.y - window.spacing.y, bore.high.y);
  for (int y = first_y; y <= std::min(last_y, window.size.y - 2); ++y) {
    for (int x = first_x; x <= std::min(last_x, window.size.x - 2); ++x) {
      const std::array<glm::ivec2, 4> quad{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
      const auto height = [&](glm::ivec2 at) { return heights(at.x, at.y); };
      const auto corner = [&](size_t i) {
        return FacetCorner{{window.position(quad[i]), height(quad[i])}};
      };
      const auto [lowest, highest] = std::ranges::minmax(quad, {}, height);
      if (height(lowest) > bore.high.z || height(highest) < bore.low.z ||
          !(bores.meets({corner(0), corner(1), corner(2)}) ||
            bores.meets({corner(0), corner(2), corner(3)})))
        continue;
      if (holes.empty()) holes = {window.size.x, window.size.y};
      for (const glm::ivec2 at : quad) holes(at.x, at.y) |= height(at) >= bore.low.z ? 1 : 0;
    }
  }
}

}  // namespace

uint64_t ShapedGround::fingerprint(const Box2& box) const {
  uint64_t hash = 0;
  for (const auto& pass : passes) hash = pass->fingerprint(box, hash);
  for (const Box3& bore : bores.near(box)) hash = hash_value(bore, hash);
  return hash;
}

Grid<uint8_t> ShapedGround::apply(const SampleWindow& window, Grid<float>& heights) const {
  // Small enough to stay in the cache, and to have little relief.
  constexpr int side = 128;
  for (int y = 0; y < window.size.y; y += side) {
    for (int x = 0; x < window.size.x; x += side) {
      const glm::ivec2 size = glm::min(window.size - glm::ivec2(x, y), side);
      GroundPatch patch{{window.origin, window.spacing, window.first + glm::ivec2(x, y), size},
                        {size.x, size.y},
                        {size.x, size.y}};
      for (int row = 0; row < size.y; ++row)
        std::copy_n(&heights(x, y + row), size.x, &patch.heights(0, row));
      for (const auto& pass : passes) pass->apply(patch);
      for (int row = 0; row < size.y; ++row)
        std::ranges::copy(patch.heights.row(row), &heights(x, y + row));
    }
  }
  Grid<uint8_t> holes;
  for (const Box3& bore : bores.near(window.box())) mark_holes(bores, bore, window, heights, holes);
  return holes;
}

std::optional<double> ShapedGround::free_height(glm::dvec2 point, double ground) const {
  GroundPatch patch{{point, {1, 1}, {0, 0}, {1, 1}}, {1, 1, static_cast<float>(ground)}, {1, 1}};
  for (const auto& pass : passes) pass->apply(patch);
  return patch.held(0, 0) == 0 ? std::optional<double>(patch.heights(0, 0)) : std::nullopt;
}

}  // namespace talus
