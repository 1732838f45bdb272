#pragma once

#include <span>
#include <vector>

#include "geometry/coverage/canvas.h"
#include "talus/core/grid.h"
#include "talus/core/summary.h"
#include "talus/runtime/terrain.h"
#include "world/earthworks/shape_rule.h"

namespace talus {

/// What one rule does to the ground. Every level and grade is settled beforehand from the unshaped
/// ground, so a sample's new height depends on no other sample. Safe to use from several threads.
class Earthworks {
 public:
  /// `ground` is a heightfield whose samples are `spacing` metres apart.
  Earthworks(const ShapeRule& rule, std::span<const Figure> figures, const Terrain& ground,
             double spacing, Summary& summary);

  /// Changes when what `apply` does inside the box does.
  [[nodiscard]] uint64_t fingerprint(const Box2& box) const;
  void apply(const SampleWindow& window, Grid<float>& heights) const;

 private:
  struct Work {
    Figure figure;
    /// One for each of the figure's points.
    std::vector<double> heights;
    uint64_t hash = 0;
  };
  struct Target;

  void plan_line(const ShapeRule& rule, const Figure& line, const Terrain& ground, double spacing);
  [[nodiscard]] bool plan_area(const ShapeRule& rule, const Figure& area, const Terrain& ground,
                               double spacing);
  void add(Figure figure, std::vector<double> heights, double offset);
  void aim_along(const Work& work, const SampleWindow& window, Grid<Target>& targets) const;

  double bank_;
  std::vector<Work> works_;
  BoxIndex index_;
};

}  // namespace talus
