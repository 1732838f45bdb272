#include "world/buildings/roofs.h"

#include <algorithm>
#include <array>
#include <glm/trigonometric.hpp>

#include "core/plan_cross.h"
#include "world/solids/facet.h"

namespace talus {
namespace {

/// A straight stretch of a roof's profile, from the eaves up: where it starts, as shares of the run
/// and of the rise, and its slope in those shares.
struct RoofStretch {
  double run;
  double rise;
  double slope;
};
using RoofProfile = std::span<const RoofStretch>;

constexpr auto even_roof = std::to_array<RoofStretch>({{0, 0, 1}});
constexpr auto half_hip = std::to_array<RoofStretch>({{0, 0.55, 1}});
constexpr auto broken_roof = std::to_array<RoofStretch>({{0, 0, 2.8}, {0.25, 0.7, 0.4}});
constexpr auto curved_roof =
    std::to_array<RoofStretch>({{0, 0, 3.73}, {0.134, 0.5, 1}, {0.5, 0.866, 0.268}});

/// A rectangle, by its middle, the direction of its ridge, and its half sizes along and across
/// that.
struct RoofFrame {
  glm::dvec2 middle;
  glm::dvec2 ridge;
  glm::dvec2 half;

  [[nodiscard]] glm::dvec2 across() const { return {-ridge.y, ridge.x}; }
};

RoofFrame frame_along(const Ring& hull, glm::dvec2 ridge) {
  Box2 box;
  for (const glm::dvec2 point : hull)
    box.add({glm::dot(point - hull[0], ridge), plan_cross(ridge, point - hull[0])});
  const glm::dvec2 across(-ridge.y, ridge.x);
  return {hull[0] + ridge * box.centre().x + across * box.centre().y, ridge, box.size() / 2.0};
}

RoofFrame frame_for(const Ring& hull, const BuildingTags& tags) {
  if (tags.roof_direction) {
    const double angle = glm::radians(*tags.roof_direction);
    return frame_along(hull, {-std::cos(angle), std::sin(angle)});
  }
  RoofFrame best{{}, {}, glm::dvec2(INFINITY)};
  for (size_t i = 0; i < hull.size(); i += hull.size() / 64 + 1) {
    const RoofFrame frame =
        frame_along(hull, glm::normalize(hull[(i + 1) % hull.size()] - hull[i]));
    if (frame.half.x * frame.half.y < best.half.x * best.half.y - 1e-6) best = frame;
  }
  return (best.half.x < best.half.y) != tags.ridge_across ? frame_along(hull, best.across()) : best;
}

/// A small, nearly rectangular building of which nothing is known is most often a house.
RoofShape shape_for(const BuildingBlock& block, const RoofFrame& frame) {
  const double area = signed_area(block.footprint.rings[0]);
  const bool is_house = block.tags.is_guess && area < 300 && area > 3 * frame.half.x * frame.half.y;
  return block.tags.roof.value_or(is_house ? RoofShape::gabled : RoofShape::flat);
}

/// Adds the planes that rise from a line of eaves through `eaves`, over `run` metres `inwards`.
void add_slope(glm::dvec2 eaves, glm::dvec2 inwards, double run, RoofProfile profile, Roof& roof) {
  for (const RoofStretch& stretch : profile) {
    roof.planes.push_back({eaves + inwards * run * stretch.run, roof.height * stretch.rise,
                           inwards * stretch.slope * roof.height / run});
  }
}

void add_slopes_to_apex(const Ring& hull, glm::dvec2 apex, RoofProfile profile, Roof& roof) {
  constexpr size_t most_sides = 24;
  for (size_t i = 0; i < hull.size(); i += (hull.size() - 1) / most_sides + 1) {
    const glm::dvec2 along = glm::normalize(hull[(i + 1) % hull.size()] - hull[i]);
    const double run = plan_cross(along, apex - hull[i]);
    if (run > 0.05) add_slope(hull[i], {-along.y, along.x}, run, profile, roof);
  }
}

}  // namespace

Roof roof_for(const BuildingBlock& block, double most) {
  const Ring& outline = block.footprint.rings[0];
  Ring hull;
  for (const size_t corner : convex_hull(outline)) hull.push_back(outline[corner]);
  Roof flat{{{outline[0]}}};
  if (hull.size() < 3) return flat;
  const RoofFrame frame = frame_for(hull, block.tags);
  const RoofShape shape = shape_for(block, frame);
  const double run = frame.half.y;
  if (shape == RoofShape::flat || run < 0.1) return flat;

  const bool is_curved = shape == RoofShape::round || shape == RoofShape::dome;
  const double usual =
      is_curved ? run : std::min(shape == RoofShape::skillion ? 0.4 * run : 0.7 * run, 6.0);
  Roof roof{{}, std::min(block.tags.roof_height.value_or(std::min(usual, most / 2)), most)};
  const RoofProfile profile = is_curved ? RoofProfile(curved_roof)
                              : shape == RoofShape::gambrel || shape == RoofShape::mansard
                                  ? RoofProfile(broken_roof)
                                  : even_roof;
  if (shape == RoofShape::skillion) {
    add_slope(frame.middle - frame.across() * run, frame.across(), 2 * run, profile, roof);
  } else if (shape == RoofShape::pyramidal || shape == RoofShape::dome) {
    glm::dvec2 apex(0);
    for (const glm::dvec2 point : hull)
      apex += (point - hull[0]) / static_cast<double>(hull.size());
    add_slopes_to_apex(hull, hull[0] + apex, profile, roof);
  } else {
    const bool has_hips = shape == RoofShape::hipped || shape == RoofShape::mansard ||
                          shape == RoofShape::half_hipped;
    for (const double side : {-1, 1}) {
      add_slope(frame.middle - frame.across() * side * run, frame.across() * side, run, profile,
                roof);
      if (!has_hips) continue;
      add_slope(frame.middle - frame.ridge * side * frame.half.x, frame.ridge * side,
                std::min(run, frame.half.x), shape == RoofShape::half_hipped ? half_hip : profile,
                roof);
    }
  }
  return roof.planes.empty() || roof.height <= 0 ? flat : roof;
}

}  // namespace talus
