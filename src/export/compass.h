#pragma once

#include <glm/mat2x2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <string_view>

#include "formats/height_tile.h"
#include "talus/core/box.h"

namespace talus {

/// Turns a CRS's positions to run east and north, as engines and models need them. South
/// Africa's Lo grids run west and south, and Krovak's south and west, which is a mirror image.
class Compass {
 public:
  /// For a CRS that already runs east and north.
  Compass() = default;
  /// `axes` has the directions of x and of y as its columns. Each is a unit step east or north,
  /// or the opposite of one.
  explicit Compass(const glm::dmat2& axes) : axes_(axes) {}
  [[nodiscard]] static Compass of(const std::string& crs);

  [[nodiscard]] bool turns() const { return axes_ != glm::dmat2(1); }
  [[nodiscard]] bool mirrors() const;
  [[nodiscard]] Compass inverse() const;

  [[nodiscard]] glm::dvec2 turned(glm::dvec2 position) const { return axes_ * position; }
  [[nodiscard]] glm::dvec3 turned(const glm::dvec3& position) const {
    return {turned(glm::dvec2(position)), position.z};
  }
  [[nodiscard]] Box2 turned(const Box2& box) const;
  [[nodiscard]] HeightfieldLayout turned(const HeightfieldLayout& grid) const;
  /// Radians from x towards y become radians from east towards north, from 0 to 2 pi.
  [[nodiscard]] double turned_angle(double angle) const;
  [[nodiscard]] glm::ivec2 turned_size(glm::ivec2 size) const {
    return axes_[0].x == 0 ? glm::ivec2(size.y, size.x) : size;
  }
  /// Where a cell of a grid of `size` lies in the turned grid.
  [[nodiscard]] glm::ivec2 turned_cell(glm::ivec2 cell, glm::ivec2 size) const {
    return glm::ivec2(turned(glm::dvec2(cell)) - glm::min(turned(glm::dvec2(size - 1)), 0.0));
  }
  /// Turns a mesh in place, and keeps its faces outwards.
  void turn_mesh(std::span<glm::dvec3> positions, std::span<glm::vec3> normals,
                 std::span<uint32_t> indices) const;

 private:
  glm::dmat2 axes_{1};
};

inline constexpr std::string_view turned_note =
    "The CRS does not run east and north, so the terrain was turned to put north up.";

/// Mirroring a mesh turns its faces inside out. This turns them back.
void reverse_triangles(std::span<uint32_t> indices);

/// The CRS of the positions that Compass::of(crs) gives, as WKT. Empty if PROJ has no such CRS.
[[nodiscard]] std::string east_north_crs(const std::string& crs);

}  // namespace talus
