#pragma once

#include <functional>
#include <glm/ext/vector_int3_sized.hpp>
#include <optional>
#include <unordered_map>

#include "geometry/one_height/open_tin.h"

namespace talus {

struct JoinedFace {
  /// Counter-clockwise, and all in parts of a step.
  std::array<glm::i64vec3, 3> corners{};
  /// Points are numbered from 1, in the order in which faces first use them.
  std::array<uint64_t, 3> ids{};
  uint16_t material = 0;
};

struct TinJoinerOptions {
  /// The side of the finest tiles, on their grid.
  int64_t cell = 1;
  /// Set if the tiles have no walls, and may differ in height along their borders. The map may
  /// then also be a projection of the grid.
  bool closes_gaps = false;
  /// Faces are passed on once there are this many.
  size_t batch = 1 << 17;
};

/// Joins the tiles of a quadtree into one TIN. That has each point once and one height at each
/// place, and its faces meet in whole edges. It holds little more than the borders of the tiles to
/// come.
class TinJoiner {
 public:
  using Output = std::function<void(const JoinedFace&)>;
  TinJoiner(const TinJoinerOptions& options, Output output);

  /// The order of the tiles, by their south-west corners, counted in the finest tiles.
  [[nodiscard]] static bool comes_before(glm::i64vec2 a, glm::i64vec2 b);

  /// Takes a tile, whose faces are as `top_faces` leaves them. `first_cell` is its south-west
  /// corner, counted in the finest tiles. Its places may repeat.
  void add(glm::i64vec2 first_cell, const OpenTin& tile);
  void finish();

  /// The points that were added at the feet of walls.
  [[nodiscard]] int64_t moved_points() const { return moved_points_; }

 private:
  struct KeyHash {
    size_t operator()(glm::i64vec2 key) const {
      return static_cast<uint64_t>(key.x) * 0x9e3779b97f4a7c15 + static_cast<uint64_t>(key.y);
    }
  };

  /// Passes on all that no tile from `next_cell` on can change.
  void settle(std::optional<glm::i64vec2> next_cell);
  void pass_on(const TinFace& face);
  void forget_unused_places();

  TinJoinerOptions options_;
  Output output_;
  OpenTin tin_;
  std::unordered_map<glm::i64vec2, uint32_t, KeyHash> place_at_;
  size_t held_faces_ = 0;
  uint64_t last_id_ = 0;
  int64_t moved_points_ = 0;
};

}  // namespace talus
