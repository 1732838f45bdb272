#pragma once

#include <array>
#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "geometry/mesh/lattice_mesh.h"
#include "geometry/polygon/sweep.h"

namespace talus {

/// What holds an edge in place. Where lines meet, the later kind gives the height.
enum class SurveyEdge : uint8_t { loose, draped, outline, contour, breakline };

/// A piece of a line, between two vertices, which no other piece crosses.
struct SurveyPiece {
  uint32_t from = 0;
  uint32_t to = 0;
  SurveyEdge kind = SurveyEdge::loose;
  /// The number of the boundary or hole that it is part of.
  uint32_t ring = no_index;
};

/// Triangles that know their neighbours. Edge 3t + i runs from corner i of triangle t to the next.
struct SurveyMesh {
  /// In millimetres, from 0 to 2^29.
  std::vector<glm::ivec2> places;
  /// Also in millimetres, but not rounded.
  std::vector<double> heights;
  /// For each edge: where it starts, the edge that runs against it or no_index, and its kind.
  std::vector<uint32_t> corners;
  std::vector<uint32_t> twins;
  std::vector<SurveyEdge> kinds;

  [[nodiscard]] static uint32_t next(uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
  [[nodiscard]] static uint32_t previous(uint32_t edge) {
    return edge % 3 == 0 ? edge + 2 : edge - 1;
  }

  [[nodiscard]] uint32_t vertex_count() const { return static_cast<uint32_t>(places.size()); }
  [[nodiscard]] uint32_t edge_count() const { return static_cast<uint32_t>(corners.size()); }
  [[nodiscard]] uint32_t triangle_count() const { return edge_count() / 3; }
  [[nodiscard]] uint32_t from(uint32_t edge) const { return corners[edge]; }
  [[nodiscard]] uint32_t to(uint32_t edge) const { return corners[next(edge)]; }
  [[nodiscard]] uint32_t apex(uint32_t edge) const { return corners[previous(edge)]; }
  [[nodiscard]] std::array<uint32_t, 3> corners_of(uint32_t triangle) const {
    return {corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]};
  }
  /// True for one of each pair of twins, and for an edge that has none.
  [[nodiscard]] bool is_first(uint32_t edge) const { return edge < twins[edge]; }

  [[nodiscard]] glm::dvec3 position(uint32_t vertex) const {
    return {places[vertex], heights[vertex]};
  }
  [[nodiscard]] glm::dvec2 step(uint32_t a, uint32_t b) const { return places[b] - places[a]; }
  [[nodiscard]] double length(uint32_t edge) const {
    return glm::length(step(from(edge), to(edge)));
  }
  /// Twice the area in plan, positive if the three turn left.
  [[nodiscard]] int64_t turn(uint32_t a, uint32_t b, uint32_t c) const {
    return twice_area(places[a], places[b], places[c]);
  }

  /// Makes the constrained Delaunay triangles of `places`. No piece may pass through a vertex.
  void triangulate(std::span<const SurveyPiece> pieces);
  /// Drops the other triangles, and no vertex.
  void keep_only(const std::vector<bool>& kept);
  /// Adds a vertex at the middle of an edge, and restores the empty circles. Returns false, and
  /// does nothing, if the lattice has no room there.
  bool split(uint32_t edge);

  void link(uint32_t edge, uint32_t twin, SurveyEdge kind) {
    twins[edge] = twin;
    kinds[edge] = kind;
    if (twin == no_index) return;
    twins[twin] = edge;
    kinds[twin] = kind;
  }

 private:
  void find_twins();
  uint32_t split_side(uint32_t edge, uint32_t vertex, std::vector<uint32_t>& suspects);
  void restore_circles(std::vector<uint32_t>& suspects);
};

}  // namespace talus
