#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <glm/ext/vector_int2_sized.hpp>
#include <glm/vec2.hpp>
#include <vector>

/// The part of a TIN that a TinJoiner still holds, and the steps that finish it.
namespace talus {

/// Places on the map are counted in this many parts of a lattice step.
inline constexpr int64_t parts_per_step = 1000;

struct TinPlace {
  /// On the grid of the tiles, whose borders are straight there.
  glm::i64vec2 key{0};
  /// On the map, in parts of a step.
  glm::i64vec2 at{0};
  /// In steps: the height that the place first came with.
  int height = 0;
  /// Every tile that touches it has been added.
  bool is_complete = false;
  /// It was moved off a wall, so `key` is only near it.
  bool is_moved = false;
  /// Its number in the output, or 0 until it has one.
  uint64_t id = 0;
};

/// Until walls are leant, the faces round a place may give it different heights.
struct TinFace {
  std::array<uint32_t, 3> places{};
  std::array<int, 3> heights{};
  uint16_t material = 0;
};

struct OpenTin {
  std::vector<TinPlace> places;
  std::vector<TinFace> faces;
};

/// False also where rounding leaves it in doubt.
[[nodiscard]] inline bool surely_turns_left(glm::i64vec2 a, glm::i64vec2 b, glm::i64vec2 c) {
  const glm::dvec2 u(b - a);
  const glm::dvec2 v(c - a);
  return u.x * v.y - u.y * v.x > 1e-15 * (std::abs(u.x * v.y) + std::abs(u.y * v.x));
}

[[nodiscard]] inline bool is_face_up(const OpenTin& tin, const TinFace& face) {
  const auto [a, b, c] = face.places;
  return surely_turns_left(tin.places[a].at, tin.places[b].at, tin.places[c].at);
}

/// Splits each edge on a line of the grid, whose cells are `cell` wide, at the places along it. The
/// new corner has the place's own height if `closes_gaps`, and else the edge's.
void stitch_borders(OpenTin& tin, int64_t cell, bool closes_gaps);

/// Flips the long edges of slivers that the map's projection has turned over.
void unfold_slivers(OpenTin& tin);

/// For each place, whether its faces give it several heights.
[[nodiscard]] std::vector<bool> stacked_places(const OpenTin& tin);

/// Gives one height to each place whose neighbours are complete. The highest ground stays, each
/// lower one moves back from the wall, and steep faces close the gap. Returns the places added.
int64_t lean_walls(OpenTin& tin);

}  // namespace talus
