#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "verify/border_cache.h"

namespace talus::checks {
namespace {

/// A triangle's edge that lies on a side of its tile.
struct BorderEdge {
  /// For each end, the lesser first: lattice steps along the side, and upwards.
  std::array<int64_t, 4> ends{};
  /// At those ends. Walls have their own, which need not agree with anything.
  std::optional<std::array<OctNormal, 2>> normals;
};
using BorderEdges = std::span<const BorderEdge>;

glm::dvec3 lattice_normal(const MeshTile& tile, const Lattice& lattice, size_t first_index) {
  const auto corner = [&](size_t k) {
    return glm::dvec3(lattice.offsets[tile.indices[first_index + k]]);
  };
  return glm::cross(corner(1) - corner(0), corner(2) - corner(0));
}

/// An underside has its own normal at every corner, which ground that is turned over has not.
bool is_underside(const MeshTile& tile, size_t first_index, const glm::dvec3& normal) {
  const auto is_flat = [&](uint32_t vertex) {
    return glm::dot(decode_normal(tile.normals[vertex]), normal) > 0.999 * glm::length(normal);
  };
  return !tile.normals.empty() &&
         std::ranges::all_of(std::span(tile.indices).subspan(first_index, 3), is_flat);
}

BorderCache<BorderEdge>::Borders local_borders(const MeshTile& tile) {
  BorderCache<BorderEdge>::Borders borders;
  if (!tile.lattice) return borders;
  const Lattice& lattice = *tile.lattice;
  const auto add = [&](size_t side, size_t first_index, uint32_t a, uint32_t b) {
    const int along = side % 2 == 0 ? 1 : 0;
    const auto end = [&](uint32_t vertex) {
      const glm::i64vec3 p = lattice.origin + glm::i64vec3(lattice.offsets[vertex]);
      return std::pair(p[along], p.z);
    };
    if (end(b) < end(a)) std::swap(a, b);
    BorderEdge edge{{end(a).first, end(a).second, end(b).first, end(b).second}};
    const glm::dvec3 normal = lattice_normal(tile, lattice, first_index);
    if (!tile.normals.empty() && normal.z > 0.2 * glm::length(normal)) {
      edge.normals = {{tile.normals[a], tile.normals[b]}};
    }
    borders[side].push_back(edge);
  };
  for (size_t i = 0; i < tile.indices.size(); ++i) {
    const uint32_t a = tile.indices[i];
    const uint32_t b = tile.indices[i % 3 == 2 ? i - 2 : i + 1];
    for (int axis = 0; axis < 2; ++axis) {
      const uint32_t at = lattice.offsets[a][axis];
      if (at != lattice.offsets[b][axis] || (at != 0 && at != lattice.size[axis])) continue;
      add(axis + (at == 0 ? 0 : 2), i - i % 3, a, b);
    }
  }
  for (std::vector<BorderEdge>& side : borders) std::ranges::sort(side, {}, &BorderEdge::ends);
  return borders;
}

BorderEdges twins_of(const BorderEdge& edge, BorderEdges among) {
  const auto twins = std::ranges::equal_range(among, edge.ends, {}, &BorderEdge::ends);
  return {twins.begin(), twins.end()};
}

bool normals_agree(BorderEdges one, BorderEdges other) {
  bool compared = false;
  for (const BorderEdge& a : one) {
    for (const BorderEdge& b : other) {
      if (!a.normals || !b.normals) continue;
      if (*a.normals == *b.normals) return true;
      compared = true;
    }
  }
  return !compared;
}

/// The stretches along the side, in order, of the edges of `one` that end there: they have no twin
/// in `other`, nor a second face of their own.
std::vector<std::pair<int64_t, int64_t>> open_stretches(BorderEdges one, BorderEdges other) {
  std::vector<std::pair<int64_t, int64_t>> stretches;
  for (const BorderEdge& edge : one) {
    if (edge.ends[0] != edge.ends[2] && twins_of(edge, other).empty() &&
        twins_of(edge, one).size() == 1) {
      stretches.emplace_back(edge.ends[0], edge.ends[2]);
    }
  }
  return stretches;
}

/// The middles of the stretches where both sides are open. A stretch that is open on one side only
/// is the ground's outline, not a crack.
std::vector<double> open_on_both_sides(BorderEdges one, BorderEdges other) {
  const auto ours = open_stretches(one, other);
  const auto theirs = open_stretches(other, one);
  std::vector<double> middles;
  for (size_t i = 0, k = 0; i < ours.size() && k < theirs.size();) {
    const int64_t from = std::max(ours[i].first, theirs[k].first);
    const int64_t to = std::min(ours[i].second, theirs[k].second);
    if (from < to) middles.push_back(static_cast<double>(from + to) / 2);
    ++(ours[i].second < theirs[k].second ? i : k);
  }
  return middles;
}

class LocalChecker {
 public:
  LocalChecker(const Inspection& inspection, const TileTree& tree)
      : inspection_(inspection),
        tree_(tree),
        root_(inspection.store.table().layers.at(Layer::mesh).root),
        borders_(inspection, local_borders) {
    const std::optional<MeshTile> top = inspection.mesh_if_sound({});
    if (top && top->lattice) steps_per_metre_ = top->lattice->steps_per_metre;
  }

  std::vector<OpenSeam> check() {
    inspection_.faults.expect(tree_.find({}) != nullptr, "root tile missing", {});
    inspection_.each_tile(Layer::mesh, tree_, [this](const TileEntry& entry) {
      const MeshTile tile = inspection_.store.read_mesh(entry.key);
      if (!tile.lattice)
        return inspection_.faults.add("tile has no exact positions (extension 65)", entry.key);
      check_tile(entry, tile, *tile.lattice);
      const auto own = borders_.get(entry.key, &tile);
      for (size_t side = 0; side < 4; ++side) check_side(entry.key, side, (*own)[side]);
    });
    inspection_.summary.set("border_edges_matched", matched_.load());
    return std::move(open_seams_);
  }

 private:
  void check_tile(const TileEntry& entry, const MeshTile& tile, const Lattice& lattice) {
    Faults& faults = inspection_.faults;
    const Box2 box = tile_box(root_, entry.key);
    const double steps = steps_per_metre_.value_or(lattice.steps_per_metre);
    faults.expect(lattice.steps_per_metre == steps &&
                      glm::round(box.low * steps) == glm::dvec2(lattice.origin) &&
                      glm::round(box.size() * steps) == glm::dvec2(lattice.size),
                  "tile is off the terrain's lattice", entry.key);
    const std::vector<glm::dvec3> positions = vertex_positions(tile, box);
    check_mesh_tile(inspection_, entry, tile, positions);
    const auto is_in_range = [&](const glm::dvec3& p) {
      return p.z >= tile.lowest && p.z <= tile.highest;
    };
    faults.expect(std::ranges::all_of(positions, is_in_range), "height outside the tile's range",
                  entry.key);

    bool has_areas = true;
    bool faces_up = true;
    for (size_t i = 0; i < tile.indices.size(); i += 3) {
      const glm::dvec3 normal = lattice_normal(tile, lattice, i);
      has_areas = has_areas && normal != glm::dvec3(0);
      // Walls may lean either way by a degree.
      faces_up =
          faces_up && (normal.z >= -0.02 * glm::length(normal) || is_underside(tile, i, normal));
    }
    faults.expect(has_areas, "triangle without area", entry.key);
    faults.expect(faces_up, "triangle faces down", entry.key);
  }

  /// The tile of the same level across a side, or the coarser leaf there.
  [[nodiscard]] std::optional<TileKey> across(TileKey key, size_t side) const {
    TileKey beside = key;
    (side % 2 == 0 ? beside.x : beside.y) += side < 2 ? -1 : 1;
    if (std::min(beside.x, beside.y) < 0 || std::max(beside.x, beside.y) >= 1 << key.level)
      return std::nullopt;
    while (beside.level > 0 && tree_.find(beside) == nullptr) beside = beside.parent();
    if (beside.level < key.level && tree_.child_count(beside) > 0) return std::nullopt;
    return beside;
  }

  /// Leaves must meet, and each tile must hand every edge that it shares on to its parent. Then any
  /// two levels meet.
  void check_side(TileKey key, size_t side, BorderEdges own) {
    const std::optional<TileKey> beside = across(key, side);
    const auto neighbour = beside ? borders_.get(*beside) : nullptr;
    if (!beside || !neighbour) return;
    const BorderEdges other = (*neighbour)[(side + 2) % 4];
    const bool is_on_parent_side = ((side % 2 == 0 ? key.x : key.y) & 1) == (side < 2 ? 0 : 1);
    const auto parent = is_on_parent_side ? borders_.get(key.parent()) : nullptr;

    int64_t matched = 0;
    bool is_handed_on = true;
    bool is_lit_alike = true;
    for (const BorderEdge& edge : own) {
      const BorderEdges twins = twins_of(edge, other);
      if (twins.empty()) continue;
      ++matched;
      is_lit_alike = is_lit_alike && normals_agree(twins_of(edge, own), twins);
      is_handed_on = is_handed_on && (!parent || !twins_of(edge, (*parent)[side]).empty());
    }
    inspection_.faults.expect(is_lit_alike, "normals differ across a seam", key);
    inspection_.faults.expect(is_handed_on, "crack between levels: the parent lacks a border edge",
                              key);

    // A pair of one level is seen from both sides.
    if (beside->level == key.level && side < 2) return;
    matched_ += matched;
    if (tree_.child_count(key) > 0 || tree_.child_count(*beside) > 0) return;
    const int axis = static_cast<int>(side % 2);
    const Box2 box = tile_box(root_, key);
    for (const double middle : open_on_both_sides(own, other)) {
      glm::dvec2 position = side < 2 ? box.low : box.high;
      position[1 - axis] = middle / steps_per_metre_.value_or(1);
      const std::scoped_lock lock(mutex_);
      open_seams_.push_back({key, axis, position});
    }
  }

  const Inspection& inspection_;
  const TileTree& tree_;
  Box2 root_;
  std::optional<double> steps_per_metre_;
  BorderCache<BorderEdge> borders_;
  std::atomic<int64_t> matched_ = 0;
  std::mutex mutex_;
  std::vector<OpenSeam> open_seams_;
};

}  // namespace

std::vector<OpenSeam> check_local_mesh(const Inspection& inspection, const TileTree& tree) {
  return LocalChecker(inspection, tree).check();
}

}  // namespace talus::checks
