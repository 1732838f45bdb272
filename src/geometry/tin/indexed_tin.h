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
  /// The gaps at all of those edges, some perhaps repeated.
  [[nodiscard]] std::vector<Gap> crossings(const glm::dvec3& from, const glm::dvec3& to) const;

 private:
  template <class Visit>
  void visit_crossings(const glm::dvec3& from, const glm::dvec3& to, Visit visit) const;

  /// Items listed in every bin that their bounds touch.
  template <class Item>
  struct Bins {
    /// For each bin, and one more: where its items start.
    std::vector<uint32_t> starts;
    std::vector<Item> items;
  };

  [[nodiscard]] int slot_of(double coordinate) const;
  [[nodiscard]] int column_of(double x) const { return bin_of_slot_[0][slot_of(x)]; }
  [[nodiscard]] int row_of(double y) const { return bin_of_slot_[1][slot_of(y)]; }
  /// `list` gives each item, with its bounds, to the function that it is passed.
  template <class Item, class List>
  [[nodiscard]] Bins<Item> binned(List list) const;

  std::vector<glm::dvec3> vertices_;
  std::vector<uint32_t> indices_;
  int bins_across_;
  double slots_per_unit_;
  /// For each axis. Bins are narrower where vertices crowd, as on a small site in a large tile.
  std::array<std::vector<uint16_t>, 2> bin_of_slot_;
  /// Each triangle is stored as the position of its first index.
  Bins<uint32_t> triangles_;
  Bins<std::array<uint32_t, 2>> edges_;
};

}  // namespace talus
