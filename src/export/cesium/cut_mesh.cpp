#include "export/cesium/cut_mesh.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/rounding.h"

namespace talus {
namespace {

/// Where either profile bends or the two cross, over the length of `inner`. Triangles with corners
/// there stay between the two.
std::set<double> bends_and_crossings(const CutProfile& outer, const CutProfile& inner) {
  std::set<double> bends;
  for (const CutProfile* profile : {&outer, &inner}) {
    for (const CutBorderPoint& point : *profile)
      bends.insert(std::clamp(point.along, inner.front().along, inner.back().along));
  }
  std::set<double> all = bends;
  double before = 0;
  double gap_before = 0;
  for (const double along : bends) {
    const double gap = profile_at(outer, along).height - profile_at(inner, along).height;
    if (gap * gap_before < 0)
      all.insert(std::round(std::lerp(before, along, gap_before / (gap_before - gap))));
    before = along;
    gap_before = gap;
  }
  return all;
}

/// Moves the cuts on one edge of the mesh to whole positions, along the surface.
void round_cuts(TerrainMesh& mesh, int axis, int at) {
  const auto is_cut = [=](const glm::dvec3& point) { return std::abs(point[axis] - at) < 1e-6; };
  CutProfile edge;
  for (const glm::dvec3& point : mesh.positions) {
    if (is_cut(point)) edge.push_back({point[1 - axis], point.z, {}});
  }
  std::ranges::sort(edge, {}, &CutBorderPoint::along);
  for (glm::dvec3& point : mesh.positions) {
    if (!is_cut(point)) continue;
    point[1 - axis] = std::round(point[1 - axis]);
    point.z = profile_at(edge, point[1 - axis]).height;
  }
}

}  // namespace

CutMesh::CutMesh(const TerrainMesh& surface, const std::array<Rim, 4>& rims) {
  std::array<int, 4> limits{};
  for (size_t i = 0; i < rims.size(); ++i) limits[i] = steps_inside(all_sides[i], rims[i].width());
  TerrainMesh mesh =
      clip_mesh(surface, {glm::dvec2(limits[0], limits[1]), glm::dvec2(limits[2], limits[3])});
  for (size_t i = 0; i < rims.size(); ++i) round_cuts(mesh, axis_across(all_sides[i]), limits[i]);
  const auto own = [&](size_t index) {
    const uint32_t i = mesh.indices[index];
    const glm::dvec3 normal = mesh.normals.empty() ? glm::dvec3(0) : glm::dvec3(mesh.normals[i]);
    return vertex(mesh.positions[i], normal == glm::dvec3(0) ? OctNormal() : encode_normal(normal));
  };
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const Corners corners{own(i), own(i + 1), own(i + 2)};
    if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
      triangles_.push_back(corners);
  }
  mend_slivers();

  std::array<Row, 4> edges;
  for (size_t i = 0; i < rims.size(); ++i) edges[i] = row_at(axis_across(all_sides[i]), limits[i]);
  for (size_t i = 0; i < rims.size(); ++i) add_rim(all_sides[i], rims[i], edges[i]);
}

uint32_t CutMesh::vertex(const glm::dvec3& at, OctNormal normal) {
  const glm::i64vec2 place(std::lround(at.x), std::lround(at.y));
  const auto [entry, is_new] =
      numbers_.try_emplace(place.x << 16 | place.y, static_cast<uint32_t>(places_.size()));
  if (is_new) {
    places_.push_back(place);
    heights_.push_back(at.z);
    normals_.push_back(normal);
  }
  return entry->second;
}

CutMesh::Row CutMesh::add_row(const CutProfile& profile, int axis, int at) {
  Row row;
  for (const CutBorderPoint& point : profile) {
    glm::dvec3 position(point.along, point.along, point.height);
    position[axis] = at;
    row.push_back(vertex(position, point.normal));
  }
  return row;
}

CutMesh::Row CutMesh::row_at(int axis, int at) const {
  Row row;
  for (uint32_t i = 0; i < places_.size(); ++i) {
    if (places_[i][axis] == at) row.push_back(i);
  }
  std::ranges::sort(row, {}, [&](uint32_t i) { return places_[i][1 - axis]; });
  return row;
}

CutProfile CutMesh::profile_of(const Row& row, int axis) const {
  CutProfile profile;
  for (const uint32_t i : row)
    profile.push_back({static_cast<double>(places_[i][1 - axis]), heights_[i], normals_[i]});
  return profile;
}

int64_t CutMesh::twice_area(const Corners& corners) const {
  const glm::i64vec2 b = places_[corners[1]] - places_[corners[0]];
  const glm::i64vec2 c = places_[corners[2]] - places_[corners[0]];
  return b.x * c.y - b.y * c.x;
}

void CutMesh::add_facing_up(Corners corners) {
  if (twice_area(corners) < 0) std::swap(corners[0], corners[1]);
  triangles_.push_back(corners);
}

void CutMesh::join_rows(const Row& outer, const Row& inner, int axis) {
  const auto along = [&](uint32_t i) { return places_[i][1 - axis]; };
  for (size_t i = 0, o = 0; i + 1 < inner.size() || o + 1 < outer.size();) {
    const bool is_inner = o + 1 == outer.size() ||
                          (i + 1 < inner.size() && along(inner[i + 1]) < along(outer[o + 1]));
    add_facing_up({outer[o], inner[i], is_inner ? inner[i + 1] : outer[o + 1]});
    ++(is_inner ? i : o);
  }
}

void CutMesh::add_rim(Side side, const Rim& rim, const Row& inner) {
  if (inner.empty() || rim.border.empty()) return;
  const int axis = axis_across(side);
  const Row outer = add_row(rim.border, axis, steps_inside(side, 0));
  if (!rim.steps) return join_rows(outer, inner, axis);

  // The step lies between a row on the border's profile and one on the surface's, point for point.
  const CutProfile edge = profile_of(inner, axis);
  CutProfile on_border;
  CutProfile on_edge;
  for (const double along : bends_and_crossings(rim.border, edge)) {
    on_border.push_back(profile_at(rim.border, along));
    on_edge.push_back(profile_at(edge, along));
  }
  const Row middle = add_row(on_border, axis, steps_inside(side, 1));
  const Row finer = add_row(on_edge, axis, steps_inside(side, 2));
  for (size_t i = 1, ahead = 1; i < finer.size(); ++i) {
    if (finer[i] == inner[ahead]) {
      ++ahead;
      continue;
    }
    split_edge(finer[i - 1], inner[ahead], finer[i]);
    split_edge(inner[ahead], finer[i - 1], finer[i]);
  }
  join_rows(outer, middle, axis);
  join_rows(middle, finer, axis);
  add_facing_up({outer.front(), middle.front(), finer.front()});
  add_facing_up({outer.back(), middle.back(), finer.back()});
}

/// Rounding can put a thin triangle's corner on or over its longest edge. That corner then splits
/// the triangle beyond the edge. The tries are counted, since a source may be folded already.
void CutMesh::mend_slivers() {
  const auto is_sliver = [this](const Corners& corners) { return twice_area(corners) <= 0; };
  for (int tries = 0; tries < 1000; ++tries) {
    const auto sliver = std::ranges::find_if(triangles_, is_sliver);
    if (sliver == triangles_.end()) return;
    const Corners corners = *sliver;
    triangles_.erase(sliver);
    const auto squared_length = [&](size_t edge) {
      const glm::i64vec2 run = places_[corners[(edge + 1) % 3]] - places_[corners[edge]];
      return run.x * run.x + run.y * run.y;
    };
    const size_t edge = std::ranges::max({size_t{0}, size_t{1}, size_t{2}}, {}, squared_length);
    split_edge(corners[(edge + 1) % 3], corners[edge], corners[(edge + 2) % 3]);
  }
}

/// Does nothing unless a triangle has the edge in this direction.
void CutMesh::split_edge(uint32_t from, uint32_t to, uint32_t middle) {
  for (Corners& corners : triangles_) {
    for (size_t i = 0; i < 3; ++i) {
      if (corners[i] != from || corners[(i + 1) % 3] != to) continue;
      const uint32_t apex = corners[(i + 2) % 3];
      corners = triangles_.back();
      triangles_.pop_back();
      if (apex == middle) return;
      triangles_.push_back({from, middle, apex});
      triangles_.push_back({middle, to, apex});
      return;
    }
  }
}

MeshTile CutMesh::rounded(bool has_normals) const {
  MeshTile tile;
  if (!heights_.empty()) {
    tile.lowest = float_below(std::ranges::min(heights_));
    tile.highest = float_above(std::ranges::max(heights_));
  }
  const double range = double{tile.highest} - tile.lowest;
  for (size_t i = 0; i < places_.size(); ++i) {
    tile.u.push_back(static_cast<uint16_t>(places_[i].x));
    tile.v.push_back(static_cast<uint16_t>(places_[i].y));
    const double share = range > 0 ? (heights_[i] - tile.lowest) / range : 0;
    tile.h.push_back(static_cast<uint16_t>(std::lround(share * tile_span)));
  }
  if (has_normals) tile.normals = normals_;
  for (const Corners& corners : triangles_)
    tile.indices.insert(tile.indices.end(), corners.begin(), corners.end());
  return tile;
}

}  // namespace talus
