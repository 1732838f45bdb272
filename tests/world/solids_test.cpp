#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/plan_cross.h"
#include "world/earthworks/earthworks.h"
#include "world/earthworks/shaped_ground.h"

namespace talus {
namespace {

glm::dvec3 any_point(int side, int height) {
  const auto up_to = [](int most) {
    return *rc::gen::resize(100, rc::gen::inRange(0, 100 * most + 1)) / 100.0;
  };
  return {up_to(side), up_to(side), up_to(height)};
}

Corners3 any_level_triangle() {
  Corners3 corners{any_point(20, 0), any_point(20, 0), any_point(20, 0)};
  const double area = plan_cross(corners[1] - corners[0], corners[2] - corners[0]);
  RC_PRE(std::abs(area) > 1);
  if (area < 0) std::swap(corners[1], corners[2]);
  return corners;
}

bool holds(const Facet& facet, glm::dvec2 point) {
  for (size_t i = 0; i < facet.size(); ++i) {
    const glm::dvec2 from = facet[i].at;
    if (plan_cross(glm::dvec2(facet[(i + 1) % facet.size()].at) - from, point - from) < 0)
      return false;
  }
  return true;
}

RC_GTEST_PROP(Prisms, LeaveEachPointOutsideThemInExactlyOnePart, ()) {
  const Facet facet = facet_in_plan(any_level_triangle());
  const std::vector<Prism> taken{
      {any_level_triangle(), -1, 1}, {any_level_triangle(), -1, 1}, {any_level_triangle(), 1, 2}};
  const std::vector<Facet> parts = Prisms(taken).outside(facet);
  for (int i = 0; i < 50; ++i) {
    const glm::dvec2 point = glm::dvec2(any_point(20, 0)) + glm::dvec2(0.00314, 0.00271);
    const bool is_left = holds(facet, point) && !holds(facet_in_plan(taken[0].base), point) &&
                         !holds(facet_in_plan(taken[1].base), point);
    RC_ASSERT(std::ranges::count_if(parts, [&](const Facet& part) { return holds(part, point); }) ==
              (is_left ? 1 : 0));
  }
}

// Tiles would crack otherwise.
RC_GTEST_PROP(Earthworks, GiveASampleTheSameHeightInAnyWindow, ()) {
  Earthworks::Plan plan;
  for (std::vector<Strip>* strips :
       {&plan.strips, &plan.strips, &plan.strips, &plan.decks, &plan.covers})
    strips->emplace_back(any_point(120, 40), any_point(120, 40), 3, 2.8, Banks());
  const ShapedGround ground{{std::make_shared<Earthworks>(std::move(plan))}, {}};
  const auto shaped = [&](glm::ivec2 first, glm::ivec2 size) {
    Grid<float> heights(size.x, size.y);
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x)
        heights(x, y) =
            static_cast<float>(20 + 15 * std::sin((first.x + x) / 9.0) + (first.y + y) / 4.0);
    }
    std::ignore = ground.apply({{0, 0}, {2, 2}, first, size}, heights);
    return heights;
  };
  const Grid<float> whole = shaped({0, 0}, {60, 60});
  const glm::ivec2 first = any_point(50, 0);
  const Grid<float> part = shaped(first, {9, 7});
  for (int y = 0; y < part.height(); ++y) {
    for (int x = 0; x < part.width(); ++x) RC_ASSERT(part(x, y) == whole(first.x + x, first.y + y));
  }
}

}  // namespace
}  // namespace talus
