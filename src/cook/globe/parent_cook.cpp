#include "cook/globe/parent_cook.h"

#include <algorithm>
#include <optional>

#include "cook/globe/counters.h"
#include "cook/globe/level_settings.h"
#include "cook/globe/node_summary.h"
#include "cook/globe/water.h"
#include "core/fail.h"
#include "core/rounding.h"
#include "formats/quantized_mesh.h"
#include "geometry/tin/indexed_tin.h"

namespace talus::globe {
namespace {

/// The four children as one surface, in their parent's u and v.
struct ChildSurface {
  IndexedTin tin;
  std::vector<OctNormal> normals;
  /// How far two children may disagree along their shared border.
  double seam = 0;
};

ChildSurface join_children(const std::array<MeshTile, 4>& tiles) {
  std::vector<glm::dvec3> vertices;
  std::vector<uint32_t> indices;
  std::vector<OctNormal> normals;
  double seam = 0;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const MeshTile& tile = tiles[quadrant];
    const auto first = static_cast<uint32_t>(vertices.size());
    for (const uint32_t index : tile.indices) indices.push_back(first + index);
    const double step = (double{tile.highest} - tile.lowest) / tile_span;
    const glm::ivec2 corner = glm::ivec2(quadrant & 1, quadrant >> 1) * tile_span;
    for (size_t i = 0; i < tile.vertex_count(); ++i) {
      vertices.emplace_back((corner.x + tile.u[i]) / 2.0, (corner.y + tile.v[i]) / 2.0,
                            tile.lowest + step * tile.h[i]);
    }
    normals.insert(normals.end(), tile.normals.begin(), tile.normals.end());
    seam = std::max(seam, step);
  }
  return {IndexedTin(std::move(vertices), std::move(indices), tile_span), std::move(normals), seam};
}

SampleField field_of(const IndexedTin& surface) {
  constexpr double scale = double{field_span} / tile_span;
  std::vector<FieldSample> samples;
  samples.reserve(surface.vertices().size());
  for (const glm::dvec3& vertex : surface.vertices()) {
    samples.push_back({nearest_int(vertex.x * scale), nearest_int(vertex.y * scale),
                       static_cast<float>(vertex.z)});
  }
  return {samples, static_cast<int>(std::sqrt(static_cast<double>(samples.size()))), 0};
}

Borders borders_from(TileKey key, const std::array<NodeSummary, 4>& children) {
  Borders borders;
  for (const Side side : all_sides) {
    const auto index = static_cast<size_t>(side);
    const NodeSummary& first = children[quadrants_along(side)[0]];
    const NodeSummary& second = children[quadrants_along(side)[1]];
    const auto traced = first.ancestor_borders.find({key.level, side});
    borders[index] = traced != first.ancestor_borders.end()
                         ? traced->second
                         : join_borders(key.level, first.borders[index], second.borders[index]);
  }
  return borders;
}

/// How far one triangle is from the surface along its edges.
struct TriangleGap {
  std::array<int32_t, 3> corners{};
  IndexedTin::Gap gap;
};

IndexedTin::Gap widest_gap(const GreedyMesher& mesher, const IndexedTin& surface,
                           const std::array<int32_t, 3>& corners) {
  IndexedTin::Gap widest;
  for (int i = 0, before = 2; i < 3; before = i++) {
    const glm::dvec3 from = mesher.vertex(corners[before]);
    const glm::dvec3 to = mesher.vertex(corners[i]);
    // An inner edge is measured by one of its two triangles.
    if (corners[before] > corners[i] && from.x != to.x && from.y != to.y) continue;
    const IndexedTin::Gap gap = surface.widest_crossing(from, to);
    if (gap.size > widest.size) widest = gap;
  }
  return widest;
}

/// Adds the first of the lattice points round `point` that is not a vertex yet.
bool add_vertex_near(GreedyMesher& mesher, const IndexedTin& surface, glm::dvec2 point,
                     int32_t triangle) {
  const glm::ivec2 nearest(nearest_int(point.x), nearest_int(point.y));
  const glm::ivec2 step(point.x < nearest.x ? -1 : 1, point.y < nearest.y ? -1 : 1);
  for (int corner = 0; corner < 4; ++corner) {
    const glm::ivec2 at =
        glm::clamp(nearest + step * glm::ivec2(corner & 1, corner >> 1), 1, tile_span - 1);
    if (mesher.add_vertex(at.x, at.y, surface.locate(at).height, triangle)) return true;
  }
  return false;
}

/// Refines until the mesh is within `tolerance` of `surface` everywhere, not only at the surface's
/// vertices, or until that stops helping. Returns the distance reached, or nothing if that would
/// take clearly more vertices than the surface has.
std::optional<double> follow_within(GreedyMesher& mesher, const IndexedTin& surface,
                                    double tolerance) {
  constexpr int most_rounds = 24;
  const size_t most_vertices = mesher.vertex_count() + surface.vertices().size() * 9 / 8 + 1024;
  std::vector<TriangleGap> gaps;
  double distance = 0;
  for (int round = 0, added = 1; added > 0; ++round) {
    mesher.refine(tolerance, most_vertices);
    if (mesher.vertex_count() > most_vertices) return std::nullopt;
    distance = mesher.error();
    gaps.resize(mesher.triangulation().triangle_count());
    for (int32_t i = 0; i < std::ssize(gaps); ++i) {
      const std::array<int32_t, 3>& corners = mesher.triangulation().corners(i);
      if (gaps[i].corners != corners) gaps[i] = {corners, widest_gap(mesher, surface, corners)};
      distance = std::max(distance, gaps[i].gap.size);
    }
    added = 0;
    for (int32_t i = 0; i < std::ssize(gaps) && round < most_rounds; ++i) {
      if (gaps[i].gap.size <= tolerance || mesher.triangulation().has_changed(i)) continue;
      added += static_cast<int>(add_vertex_near(mesher, surface, gaps[i].gap.at, i));
    }
  }
  for (uint32_t i = 0; i < mesher.vertex_count(); ++i) {
    const glm::dvec3 vertex = mesher.vertex(i);
    distance = std::max(distance, std::abs(surface.locate(vertex).height - vertex.z));
  }
  return distance;
}

/// Runs `follow_within`, loosening the tolerance if it cannot be met. On a steep enough slope the
/// lattice cannot hold the tolerance, and trying would make a vertex of every lattice point there.
double follow_surface(GreedyMesher& mesher, const IndexedTin& surface, double tolerance) {
  const GreedyMesher start = mesher;
  for (;; tolerance *= 2) {
    if (const std::optional<double> distance = follow_within(mesher, surface, tolerance))
      return *distance;
    mesher = start;
  }
}

OctNormal normal_on(const ChildSurface& surface, glm::dvec2 point) {
  const IndexedTin::Location at = surface.tin.locate(point);
  glm::dvec3 sum(0);
  for (int i = 0; i < 3; ++i) {
    const OctNormal normal = surface.normals[at.corners[i]];
    // A vertex that the child has too keeps its very bytes.
    if (glm::distance(glm::dvec2(surface.tin.vertices()[at.corners[i]]), point) < 1) return normal;
    sum += decode_normal(normal) * at.weights[i];
  }
  return encode_normal(sum);
}

}  // namespace

void cook_parent(const WorkingCopy& working_copy, double max_error, TileKey key,
                 const ChildSummaries& summaries, CellOutput& output) {
  std::array<NodeSummary, 4> children;
  std::array<MeshTile, 4> tiles;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const TileKey child = key.child(quadrant);
    const std::optional<Bytes>& summary = summaries[quadrant];
    if (!summary)
      fail("{}: tile {} is missing. Make it again from its sources.",
           working_copy.output().string(), to_string(child));
    children[quadrant] = decode_summary(*summary);
    const std::optional<CookedTile>& held = children[quadrant].held_back;
    tiles[quadrant] = decode_mesh_tile(
        held ? held->bytes : working_copy.read(Layer::mesh, child).value_or(Bytes()));
  }

  NodeSummary own;
  own.borders = borders_from(key, children);
  const ChildSurface surface = join_children(tiles);
  const SampleField field = field_of(surface.tin);
  TileMesher tile(key, field, {}, own.borders,
                  [&](int u, int v) { return surface.tin.locate({u, v}).height; });
  std::vector<uint8_t> mask = join_water_masks(
      {tiles[0].water_mask, tiles[1].water_mask, tiles[2].water_mask, tiles[3].water_mask});

  const double inherited =
      std::ranges::max_element(children, {}, &NodeSummary::error)->error + surface.seam;
  const bool may_be_leaf =
      std::ranges::all_of(children,
                          [](const NodeSummary& child) { return child.held_back.has_value(); }) &&
      inherited <= max_error / 2 && tile.border_error() <= max_error && mask.size() <= 1;
  const double allowed =
      may_be_leaf ? std::min(max_error, level_tolerance(key.level)) : level_tolerance(key.level);
  const double tolerance =
      std::max({allowed - inherited, allowed / 4, tile.mesher().height_step()});
  own.error = follow_surface(tile.mesher(), surface.tin, tolerance) + inherited;
  if (own.error > level_tolerance(key.level) * (1 + 1e-9))
    tiles_beyond_level_error.add(output.counts);
  CookedTile cooked = tile.finish(
      tile.mesher().tin(), own.error, [&](int u, int v) { return normal_on(surface, {u, v}); },
      std::move(mask));

  const bool is_leaf = may_be_leaf && own.error <= max_error;
  if (is_leaf && may_merge_upwards(cooked.entry)) {
    own.held_back = std::move(cooked);
  } else {
    output.add_tile(Layer::mesh, cooked.entry, cooked.bytes);
  }
  for (NodeSummary& child : children) {
    if (child.held_back && !is_leaf)
      output.add_tile(Layer::mesh, child.held_back->entry, child.held_back->bytes);
    for (auto& [place, border] : child.ancestor_borders) {
      if (place.first < key.level) own.ancestor_borders[place] = std::move(border);
    }
  }
  output.summary = encode_summary(own);
}

}  // namespace talus::globe
