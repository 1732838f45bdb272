#include "sources/cloud/cloud_patch.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <unordered_map>

#include "geometry/scattered/delaunay_triangles.h"
#include "geometry/scattered/insertion_order.h"
#include "sources/cloud/cloud_grain.h"

namespace talus {
namespace {

constexpr LatticeRect no_cells{glm::ivec2(1), glm::ivec2(0)};

/// Vertices in the order that they are gathered in.
struct PatchVertices {
  std::vector<glm::ivec3> taken;
  std::vector<glm::ivec3> water;
  std::vector<glm::ivec3> stand_ins;
};

/// Most triangles are so small that their circles need no closer look.
[[gnu::always_inline]] inline bool is_plainly_narrow(const glm::ivec3& a, const glm::ivec3& b,
                                                     const glm::ivec3& c, double radius) {
  const double ux = b.x - a.x;
  const double uy = b.y - a.y;
  const double vx = c.x - a.x;
  const double vy = c.y - a.y;
  const double doubled_area = ux * vy - uy * vx;
  const double first = ux * ux + uy * uy;
  const double second = vx * vx + vy * vy;
  return first * second * ((ux - vx) * (ux - vx) + (uy - vy) * (uy - vy)) <
         doubled_area * doubled_area * (3.9 * radius * radius);
}

/// Points at one place become one, half way between the highest and the lowest.
void merge_heights(std::span<const RepeatedPoint> repeats, std::span<glm::ivec3> vertices) {
  std::unordered_map<uint32_t, std::pair<int, int>> ranges;
  for (const auto& [repeat, first] : repeats) {
    auto& [low, high] =
        ranges.try_emplace(first, vertices[first].z, vertices[first].z).first->second;
    low = std::min(low, vertices[repeat].z);
    high = std::max(high, vertices[repeat].z);
  }
  for (const auto& [vertex, range] : ranges) vertices[vertex].z = (range.first + range.second) >> 1;
}

/// Sums of whole numbers, and so the same in any order.
std::vector<glm::dvec3> summed_normals(const CloudPatch& patch) {
  std::vector<glm::i64vec3> sums(patch.vertices.size(), glm::i64vec3(0));
  for (const glm::uvec3 triangle : patch.triangles) {
    const glm::i64vec3 normal(area_normal(patch.vertices[triangle.x], patch.vertices[triangle.y],
                                          patch.vertices[triangle.z]));
    for (int i = 0; i < 3; ++i) sums[triangle[i]] += normal;
  }
  return {sums.begin(), sums.end()};
}

/// 1 for each vertex that some triangle has.
std::vector<uint8_t> vertex_uses(const CloudPatch& patch) {
  std::vector<uint8_t> uses(patch.vertices.size());
  uint8_t* const is_used = uses.data();
  for (const glm::uvec3 corners : patch.triangles)
    is_used[corners.x] = is_used[corners.y] = is_used[corners.z] = 1;
  return uses;
}

std::vector<uint32_t> vertices_in_use(const CloudPatch& patch) {
  const std::vector<uint8_t> is_used = vertex_uses(patch);
  std::vector<uint32_t> used;
  used.reserve(is_used.size());
  for (uint32_t i = 0; i < is_used.size(); ++i) {
    if (is_used[i] != 0) used.push_back(i);
  }
  return used;
}

void sort_by_place(std::span<uint32_t> numbers, std::span<const glm::ivec3> vertices) {
  std::ranges::sort(numbers, {}, [&](uint32_t number) { return key_of_cell(vertices[number]); });
}

/// Leaves these vertices, in this order.
void keep_vertices(std::span<const uint32_t> kept, CloudPatch& patch) {
  std::vector<uint32_t> numbers(patch.vertices.size());
  std::vector<glm::ivec3> vertices(kept.size());
  std::vector<glm::vec3> normals(patch.normals.empty() ? 0 : kept.size());
  for (uint32_t i = 0; i < kept.size(); ++i) {
    numbers[kept[i]] = i;
    vertices[i] = patch.vertices[kept[i]];
    if (!normals.empty()) normals[i] = patch.normals[kept[i]];
  }
  for (glm::uvec3& corners : patch.triangles)
    corners = {numbers[corners.x], numbers[corners.y], numbers[corners.z]};
  patch.vertices = std::move(vertices);
  patch.normals = std::move(normals);
}

class PatchMaker {
 public:
  PatchMaker(const CoverMap& map, const PatchRequest& request)
      : map_(map),
        request_(request),
        limits_(map.cell_shift(), map.store().options().widest_gap),
        cover_(map),
        gaps_(cover_, static_cast<int>(std::ldexp(2 * limits_.widest, -map.cell_shift()))) {}

  CloudPatch make() {
    // A corner's normal needs all its faces, and most corners lie this near.
    const LatticeRect seed =
        map_.cells_of(request_.rect).grown(request_.with_normals ? narrow_margin : 0);
    const LatticeRect known = seed.grown(narrow_margin);
    PatchVertices found = vertices_in(known);
    add_vertices(cells_round_gaps({&seed, 1}, known, limits_, gaps_), found);
    const LatticeRect wanted = request_.with_normals ? map_.steps_of(seed) : request_.rect;
    CloudPatch patch =
        triangulate(std::move(found), [wanted](const auto& a, const auto& b, const auto& c) {
          return wanted.contains(a) || meets(wanted, a, b, c);
        });
    if (request_.with_normals) add_normals(wanted, patch);
    std::vector<uint32_t> used = vertices_in_use(patch);
    if (request_.with_normals) sort_by_place(used, patch.vertices);
    keep_vertices(used, patch);
    if (request_.with_normals) sort_triangles(patch.triangles, patch.vertices.size());
    patch.seen = map_.steps_of(cover_.seen());
    return patch;
  }

 private:
  [[nodiscard]] glm::ivec2 cell_of(glm::ivec2 point) const { return point >> map_.cell_shift(); }

  void add_stand_in(glm::ivec2 cell, PatchVertices& found) {
    if (const std::optional<int32_t> level = gaps_.water_level(cell))
      found.stand_ins.emplace_back((2 * cell + 1) << (map_.cell_shift() - 1), *level);
  }

  PatchVertices vertices_in(const LatticeRect& cells) {
    PatchVertices found;
    const auto appending = [](std::vector<glm::ivec3>& list) {
      return [&list](std::span<const glm::ivec3> points) {
        list.insert(list.end(), points.begin(), points.end());
      };
    };
    map_.store().visit(PointUse::taken, map_.steps_of(cells), appending(found.taken));
    map_.store().visit(PointUse::water, map_.steps_of(cells), appending(found.water));
    for (const glm::ivec2 cell : gaps_.empty_water_in(cells)) add_stand_in(cell, found);
    return found;
  }

  /// No cell may be given twice.
  void add_vertices(std::span<const glm::ivec2> cells, PatchVertices& found) {
    constexpr int last = CoverBlock::side - 1;
    struct Chosen {
      CoverBlock::Bits bits{};
      LatticeRect bounds;
    };
    std::map<uint64_t, Chosen> blocks;
    for (const glm::ivec2 cell : cells) {
      if (!cover_.has_returns(cell)) add_stand_in(cell, found);
      if (!cover_.is_taken(cell)) continue;
      Chosen& chosen =
          blocks.try_emplace(key_of_cell(cell >> CoverBlock::shift), Chosen{{}, {cell, cell}})
              .first->second;
      chosen.bits[cell.y & last] |= uint64_t{1} << (cell.x & last);
      chosen.bounds = {glm::min(chosen.bounds.low, cell), glm::max(chosen.bounds.high, cell)};
    }
    for (const auto& [key, chosen] : blocks) {
      const auto appending = [this, &bits = chosen.bits](std::vector<glm::ivec3>& list) {
        return [&](std::span<const glm::ivec3> points) {
          std::ranges::copy_if(points, std::back_inserter(list), [&](const glm::ivec3& point) {
            const glm::ivec2 inside = cell_of(point) & last;
            return (bits[inside.y] >> inside.x & 1) != 0;
          });
        };
      };
      map_.store().visit(PointUse::taken, map_.steps_of(chosen.bounds), appending(found.taken));
      map_.store().visit(PointUse::water, map_.steps_of(chosen.bounds), appending(found.water));
    }
  }

  /// Returns how many of those that are counted it has levelled.
  int64_t level_water(std::span<glm::ivec3> points) {
    int64_t levelled = 0;
    for (glm::ivec3& point : points) {
      const std::optional<int32_t> level = gaps_.water_level(cell_of(point));
      point.z = level.value_or(point.z);
      levelled += level && request_.counted.contains(point) ? 1 : 0;
    }
    return levelled;
  }

  template <class Wanted>
  void keep_ground(Wanted is_wanted, CloudPatch& patch) {
    const glm::ivec3* const at = patch.vertices.data();
    const double narrow = limits_.narrow;
    glm::uvec3* kept = patch.triangles.data();
    for (const glm::uvec3 corners : patch.triangles) {
      const glm::ivec3 a = at[corners.x];
      const glm::ivec3 b = at[corners.y];
      const glm::ivec3 c = at[corners.z];
      if (is_wanted(a, b, c) &&
          (is_plainly_narrow(a, b, c, narrow) || is_ground_triangle({a, b, c}, limits_, gaps_)))
        *kept++ = corners;
    }
    patch.triangles.resize(kept - patch.triangles.data());
  }

  template <class Wanted>
  CloudPatch triangulate(PatchVertices found, const Wanted& is_wanted) {
    CloudPatch patch;
    std::vector<glm::ivec3> all = std::move(found.taken);
    if (request_.top_shift) keep_highest(all, *request_.top_shift);
    patch.counts["water_points_levelled"] = level_water(found.water);
    all.insert(all.end(), found.water.begin(), found.water.end());
    const size_t measured = all.size();
    all.insert(all.end(), found.stand_ins.begin(), found.stand_ins.end());
    const std::vector<uint32_t> order = insertion_order(all);
    std::vector<glm::ivec3>& vertices = patch.vertices;
    vertices.reserve(all.size());
    for (const uint32_t number : order) vertices.push_back(all[number]);
    all = std::vector<glm::ivec3>();

    std::vector<RepeatedPoint> repeats;
    patch.triangles = delaunay_of_ordered(vertices, repeats);
    merge_heights(repeats, vertices);
    keep_ground(is_wanted, patch);
    count_points(repeats, [&](size_t vertex) { return order[vertex] < measured; }, patch);
    return patch;
  }

  template <class IsMeasured>
  void count_points(std::span<const RepeatedPoint> repeats, IsMeasured is_measured,
                    CloudPatch& patch) const {
    std::vector<uint8_t> is_used = vertex_uses(patch);
    int64_t& merged = patch.counts["repeated_points_merged"];
    for (const auto& [repeat, first] : repeats) {
      is_used[repeat] = is_used[first];
      merged += request_.counted.contains(patch.vertices[repeat]) ? 1 : 0;
    }
    std::array<int64_t, 2> by_use{};
    for (size_t i = 0; i < is_used.size(); ++i)
      by_use[is_used[i]] += is_measured(i) && request_.counted.contains(patch.vertices[i]) ? 1 : 0;
    lone_points_left_out.add(patch.counts, by_use[0]);
    ground_points.add(patch.counts, by_use[1]);
    std::erase_if(patch.counts, [](const auto& count) { return count.second == 0; });
  }

  /// The patch has all the faces round the vertices in `whole`. It keeps those that were asked for.
  void add_normals(const LatticeRect& whole, CloudPatch& patch) {
    std::vector<glm::dvec3> sums = summed_normals(patch);
    std::unordered_map<uint64_t, uint32_t> far_corners;
    std::erase_if(patch.triangles, [&](const glm::uvec3& corners) {
      const std::array at{patch.vertices[corners.x], patch.vertices[corners.y],
                          patch.vertices[corners.z]};
      if (!request_.rect.contains(at[0]) && !meets(request_.rect, at[0], at[1], at[2])) return true;
      for (int i = 0; i < 3; ++i) {
        if (!whole.contains(at[i])) far_corners[key_of_cell(at[i])] = corners[i];
      }
      return false;
    });
    if (!far_corners.empty()) {
      const CloudPatch rims = patch_round(patch.vertices, far_corners);
      const std::vector<glm::dvec3> rim_sums = summed_normals(rims);
      for (size_t i = 0; i < rim_sums.size(); ++i) {
        const auto corner = far_corners.find(key_of_cell(rims.vertices[i]));
        if (corner != far_corners.end() && rim_sums[i].z > 0) sums[corner->second] = rim_sums[i];
      }
    }
    patch.normals.resize(sums.size());
    std::ranges::transform(sums, patch.normals.begin(), [](const glm::dvec3& sum) {
      return sum.z > 0 ? glm::vec3(glm::normalize(sum)) : glm::vec3(0, 0, 1);
    });
  }

  /// All the faces round some vertices, which are given by their places.
  CloudPatch patch_round(std::span<const glm::ivec3> vertices,
                         const std::unordered_map<uint64_t, uint32_t>& corners) {
    std::vector<LatticeRect> seeds;
    CellValues<bool> is_seed;
    for (const auto& [place, vertex] : corners) {
      const glm::ivec2 cell = cell_of(vertices[vertex]);
      if (!std::exchange(is_seed[cell], true)) seeds.push_back({cell, cell});
    }
    std::vector<glm::ivec2> cells = cells_round_gaps(seeds, no_cells, limits_, gaps_);
    CellValues<bool> is_listed;
    for (const glm::ivec2 cell : cells) is_listed[cell] = true;
    constexpr int side = 2 * narrow_margin + 1;
    for (const LatticeRect& seed : seeds) {
      for (int i = 0; i < side * side; ++i) {
        const glm::ivec2 cell = seed.low + glm::ivec2(i % side, i / side) - narrow_margin;
        if (!std::exchange(is_listed[cell], true)) cells.push_back(cell);
      }
    }
    PatchVertices found;
    add_vertices(cells, found);
    return triangulate(std::move(found), [&](const auto&... at) {
      return (corners.contains(key_of_cell(at)) || ...);
    });
  }

  const CoverMap& map_;
  const PatchRequest& request_;
  CircleLimits limits_;
  CoverView cover_;
  GapFinder gaps_;
};

}  // namespace

CloudPatch triangulate_cloud(const CoverMap& map, const PatchRequest& request) {
  return PatchMaker(map, request).make();
}

}  // namespace talus
