#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <set>
#include <span>
#include <vector>

namespace talus {

/// Coordinates run from 0 to this, so that cross products are exact in 64 bits.
inline constexpr int max_lattice_coordinate = 1 << 30;

/// Closed rings of whole-number points, one after another. The inside is on their left.
struct LatticeRings {
  std::vector<glm::ivec2> points;
  /// Where each ring ends in `points`.
  std::vector<uint32_t> ends;

  void clear() {
    points.clear();
    ends.clear();
  }
  void end_ring() { ends.push_back(static_cast<uint32_t>(points.size())); }
};

/// Twice the area of the triangle, positive if it is counter-clockwise.
[[nodiscard]] inline int64_t twice_area(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

/// Triangulates rings exactly, in one left-to-right sweep of O(n log n).
///
/// Only the edges count, not which ring they came from: rings may touch at vertices or along edges,
/// and edges that run over each other in opposite directions cancel. Each stretch of the inside
/// that the sweep line meets keeps the chain of vertices that still lack triangles, as in the
/// triangulation of monotone polygons (Garey, Johnson, Preparata and Tarjan, 1978), and crossings
/// are found between neighbouring edges (Shamos and Hoey, 1976). Reuse one object to save
/// allocations.
class Sweep {
 public:
  /// Triangulates the rings. Returns false if edges cross, or if any area has a winding number
  /// other than 0 or 1.
  [[nodiscard]] bool run(const LatticeRings& rings);

  /// Each position once, sorted by x and then y. Those of cancelled edges are in no triangle.
  [[nodiscard]] std::span<const glm::ivec2> vertices() const { return vertices_; }
  /// Which vertex each of the rings' points became.
  [[nodiscard]] std::span<const uint32_t> vertex_of_point() const { return vertex_of_point_; }
  /// Three for each triangle, counter-clockwise, none degenerate.
  [[nodiscard]] std::span<const uint32_t> indices() const { return indices_; }
  /// Parts are sets of triangles joined by edges, numbered from 0.
  [[nodiscard]] uint32_t part_count() const { return part_count_; }
  [[nodiscard]] std::span<const uint32_t> part_of_triangle() const { return part_of_triangle_; }
  /// Whether any ring touched itself or another.
  [[nodiscard]] bool touched() const { return touched_; }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  /// An edge that the sweep has not reached. Its weight is 1 with the inside above, -1 below.
  struct Pending {
    uint32_t end;
    int weight;
    uint32_t next;
  };
  struct Link {
    uint32_t vertex;
    uint32_t lower;
    uint32_t upper;
  };
  /// The untriangulated rim of one stretch of the inside, from its lower edge to its upper one.
  struct Chain {
    uint32_t lowest = none;
    uint32_t highest = none;
    uint32_t latest = none;
    uint32_t part = none;
  };
  struct Active {
    glm::ivec2 left;
    glm::ivec2 right;
    uint32_t start;
    uint32_t end;
    /// The chain above, where the inside is above.
    Chain chain;

    [[nodiscard]] bool inside_above() const { return chain.part != none; }
  };
  /// Changed in place only in ways that keep the order.
  struct Slot {
    mutable Active edge;
  };
  struct Below {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(const Slot& a, const Slot& b) const;
    bool operator()(const Slot& a, glm::ivec2 point) const;
  };
  using Status = std::set<Slot, Below>;

  void load(const LatticeRings& rings);
  void add_pending(uint32_t start, uint32_t end, int weight);
  [[nodiscard]] bool visit(uint32_t vertex);
  void gather_fan(uint32_t vertex);
  [[nodiscard]] bool close_edges(uint32_t vertex, Status::iterator first, Status::iterator last,
                                 Chain* below, Chain& above);
  [[nodiscard]] bool open_edges(uint32_t vertex, Status::iterator first, Status::iterator last,
                                bool inside, const Chain& above);
  [[nodiscard]] bool crosses_previous(Status::iterator slot) const;

  [[nodiscard]] uint32_t new_link(uint32_t vertex, uint32_t lower, uint32_t upper);
  [[nodiscard]] Chain new_chain(uint32_t vertex);
  void extend_lower_end(Chain& chain, uint32_t vertex);
  void extend_upper_end(Chain& chain, uint32_t vertex);
  [[nodiscard]] Chain split_chain(Chain& chain, uint32_t vertex);
  void merge_chains(Chain& lower, const Chain& upper);
  [[nodiscard]] bool cut_ear(uint32_t lower, uint32_t vertex, uint32_t upper, uint32_t part);
  [[nodiscard]] uint32_t root_part(uint32_t part);
  void number_parts();

  std::vector<glm::ivec2> vertices_;
  std::vector<uint32_t> vertex_of_point_;
  std::vector<uint32_t> indices_;
  std::vector<uint32_t> part_of_triangle_;
  uint32_t part_count_ = 0;
  bool touched_ = false;

  std::vector<std::pair<uint64_t, uint32_t>> order_;
  std::vector<Pending> pending_;
  std::vector<uint32_t> first_pending_;
  std::vector<Pending> fan_;
  std::vector<Link> links_;
  std::vector<uint32_t> parent_part_;
  Status status_;
  /// For each vertex, an active edge that ends there, which saves a search.
  std::vector<Status::iterator> ending_at_;
};

}  // namespace talus
