#pragma once

#include <array>
#include <optional>
#include <vector>

#include "talus/runtime/terrain.h"
#include "talus/runtime/world.h"

namespace talus {

/// The surface of a world's sea, lakes and rivers, held in memory for queries and for WaterSource.
/// Safe to use from several threads.
class WaterSurface {
 public:
  /// Reads every tile. Throws Error if one is damaged.
  explicit WaterSurface(const World& world, const Placement& placement = {});

  /// Nothing on dry land.
  [[nodiscard]] std::optional<double> height(glm::dvec2 point) const;
  /// The height of the nearest water within `reach` metres, if there is any.
  [[nodiscard]] std::optional<double> height_near(glm::dvec2 point, double reach) const;
  /// Holds the heights of all the water in the box. Empty only if there is none.
  [[nodiscard]] HeightRange height_range(const Box2& area) const;

 private:
  using Triangle = std::array<glm::dvec3, 3>;
  /// A binary tree over halves of the triangles: node n has the children 2n and 2n + 1.
  struct Branch {
    size_t node = 1;
    size_t first = 0;
    size_t count = 0;
  };

  void build(const Branch& branch);
  template <class Enter, class Visit>
  void walk(const Branch& branch, const Enter& enter, const Visit& visit) const;

  std::vector<Triangle> triangles_;
  std::vector<Box3> nodes_;
};

}  // namespace talus
