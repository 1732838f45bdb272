#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <vector>

namespace talus {

/// Triangles that cover a square, binned so that another surface can be measured against them.
class IndexedTin {
 public:
  /// The square runs from 0 to `side`.
  IndexedTin(std::vector<glm::dvec3> vertices, std::vector<uint32_t> indices, double side);

  [[nodiscard]] const std::vector<glm::dvec3>& vertices() const { return vertices_; }

  struct Location {
    std::array<uint32_t, 3> corners{};
    glm::dvec3 weights{0};
    double height = 0;
  };
  /// `point` must lie in the square.
  [[nodiscard]] Location locate(glm::dvec2 point) const;

  struct Gap {
    double size = 0;
    /// Where it is, at this surface's height.
    glm::dvec3 at{0};
  };
  /// The widest vertical gap between the segment and the edges that it crosses. Between two such
  /// surfaces, the widest gap of all is at one of these crossings or at a vertex.
  [[nodiscard]] Gap widest_crossing(const glm::dvec3& from, const glm::dvec3& to) const;

 private:
  [[nodiscard]] glm::ivec2 bin_of(glm::dvec2 point) const;

  std::vector<glm::dvec3> vertices_;
  std::vector<uint32_t> indices_;
  int bins_across_;
  double bins_per_unit_;
  /// For each bin, and one more: where its part of `members_` starts.
  std::vector<uint32_t> starts_;
  /// Triangles, as the place of their first index.
  std::vector<uint32_t> members_;
};

}  // namespace talus
