#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "geometry/mesh/buckets.h"
#include "geometry/mesh/chunk.h"
#include "geometry/survey/linked_sets.h"

namespace talus {

/// Numbers positions, in a table with open addressing.
class PositionNumbers {
 public:
  explicit PositionNumbers(size_t most) : slots_(std::bit_ceil(2 * most + 2), no_index) {}

  [[nodiscard]] uint32_t find(const glm::ivec3& point) const { return slots_[slot_of(point)]; }
  uint32_t add(const glm::ivec3& point) {
    uint32_t& number = slots_[slot_of(point)];
    if (number == no_index) {
      number = static_cast<uint32_t>(points.size());
      points.push_back(point);
    }
    return number;
  }

  std::vector<glm::ivec3> points;

 private:
  [[nodiscard]] size_t slot_of(const glm::ivec3& point) const {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis)
      hash = (hash + static_cast<uint32_t>(point[axis])) * 0x9e3779b97f4a7c15;
    for (size_t slot = hash >> 32;; ++slot) {
      slot &= slots_.size() - 1;
      if (slots_[slot] == no_index || points[slots_[slot]] == point) return slot;
    }
  }

  std::vector<uint32_t> slots_;
};

/// A face that points against most of its file.
struct Suspect {
  std::array<uint32_t, 3> corners;
  uint32_t chunk;
  uint32_t triangle;
};

/// The sheets that some suspects form. Show it the faces round them with `meet`, then call
/// `choose_probes`, and show them again with `probe`.
class SuspectSheets {
 public:
  /// `ground` is how most of the file faces.
  SuspectSheets(std::vector<Suspect> faces, PositionNumbers numbers, Facing ground);

  void meet(const Chunk& chunk);

  /// Returns at how many edges a suspect runs on into the ground.
  size_t choose_probes();

  [[nodiscard]] bool has_probes() const { return !probes_.empty(); }

  /// `is_own` is false for a chunk of another file, which counts only as a floor.
  void probe(const Chunk& chunk, const LatticeRect& bounds, double steps_per_metre, bool is_own);

  /// How many more of the probes are in pleats than are not.
  [[nodiscard]] int64_t excess_of_pleats() const;

  /// For each suspect, whether it is an underside.
  [[nodiscard]] std::vector<bool> verdicts();

  const std::vector<Suspect> suspects;

 private:
  struct Edge {
    uint32_t to;
    uint32_t suspect;
    bool is_rim = false;
    /// Whether ground that shares it lies across it in plan, or on the same side.
    bool runs_on = false;
    bool folds = false;
    bool has_wall = false;
  };
  struct Sheet {
    uint32_t edges = 0;
    uint32_t rim = 0;
    uint32_t clashes = 0;
    bool has_wall = false;
  };
  struct Probe {
    glm::dvec3 point;
    uint32_t set;
    float area;
    bool is_covered = false;
    /// Whether any ground is under it, or touches it.
    bool has_base = false;
    bool has_floor = false;
    bool has_other_floor = false;
    /// How many layers of ground are within `pleat_depth`, and whether any other is not.
    uint8_t near_layers = 0;
    bool has_far_layer = false;
  };

  std::span<Edge> edges_from(uint32_t from) {
    return {edges_.items.data() + edges_.starts[from], edges_[from].size()};
  }
  std::span<Edge> edges_between(uint32_t from, uint32_t to) {
    return std::ranges::equal_range(edges_from(from), to, {}, &Edge::to);
  }

  PositionNumbers numbers_;
  Facing ground_;
  Buckets<Edge> edges_;
  LinkedSets sets_;
  std::vector<Sheet> sheets_;
  std::vector<Probe> probes_;
  std::vector<uint32_t> own_;
};

}  // namespace talus
