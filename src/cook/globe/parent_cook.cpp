#include "cook/globe/parent_cook.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "cook/globe/counters.h"
#include "cook/globe/follow_surface.h"
#include "cook/globe/level_settings.h"
#include "cook/globe/node_summary.h"
#include "cook/globe/water.h"
#include "core/fail.h"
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

/// Meshes a tile from its children.
class ParentMesher {
 public:
  /// Both must outlive it.
  ParentMesher(TileKey key, const IndexedTin& surface, const Borders& borders)
      : key_(key), surface_(surface), borders_(borders) {
    start(SheerFaces::held);
  }

  [[nodiscard]] TileMesher& tile() { return *tile_; }

  /// On a steep enough slope the lattice cannot hold the tolerance, and trying would make a vertex
  /// of every lattice point there.
  Distances follow(double tolerance) {
    std::optional<Distances> reached =
        follow_surface(tile().mesher(), surface_, tolerance, SheerFaces::held);
    if (reached && reached->vertical <= tolerance) return {reached->vertical, reached->vertical};
    for (;; tolerance *= 2) {
      start(SheerFaces::shifted);
      reached = follow_surface(tile().mesher(), surface_, tolerance, SheerFaces::shifted);
      if (reached) return *reached;
    }
  }

 private:
  void start(SheerFaces sheer) {
    field_ = std::make_unique<SampleField>(field_of(surface_, sheer));
    tile_ = std::make_unique<TileMesher>(
        key_, *field_, FieldSquare(), borders_,
        [this](int u, int v) { return surface_.locate({u, v}).height; });
  }

  TileKey key_;
  const IndexedTin& surface_;
  const Borders& borders_;
  std::unique_ptr<SampleField> field_;
  std::unique_ptr<TileMesher> tile_;
};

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

void cook_parent(const WorkingCopy& working_copy, TileKey key, const ChildSummaries& summaries,
                 CellOutput& output) {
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
  ParentMesher mesher(key, surface.tin, own.borders);
  std::vector<uint8_t> mask = join_water_masks(
      {tiles[0].water_mask, tiles[1].water_mask, tiles[2].water_mask, tiles[3].water_mask});

  const double inherited =
      std::ranges::max_element(children, {}, &NodeSummary::error)->error + surface.seam;
  own.bound = std::ranges::min_element(children, {}, &NodeSummary::bound)->bound;
  own.is_near_data = std::ranges::any_of(children, &NodeSummary::is_near_data);
  const bool may_be_leaf =
      std::ranges::all_of(children,
                          [](const NodeSummary& child) { return child.held_back.has_value(); }) &&
      inherited <= own.bound / 2 && mesher.tile().border_error() <= own.bound && mask.size() <= 1;
  const double allowed =
      may_be_leaf ? std::min(own.bound, level_tolerance(key.level)) : level_tolerance(key.level);
  const double tolerance =
      std::max({allowed - inherited, allowed / 4, mesher.tile().mesher().height_step()});
  own.lowest = std::ranges::min_element(children, {}, &NodeSummary::lowest)->lowest;
  own.highest = std::ranges::max_element(children, {}, &NodeSummary::highest)->highest;
  const Distances reached = mesher.follow(tolerance);
  TileMesher& tile = mesher.tile();
  own.error = std::min(reached.vertical + inherited, tile.farthest_from(own.lowest, own.highest));
  own.shifted_error = std::min(
      own.error,
      reached.shifted + surface.seam +
          std::ranges::max_element(children, {}, &NodeSummary::shifted_error)->shifted_error);
  if (own.shifted_error > level_tolerance(key.level) * (1 + 1e-9))
    tiles_beyond_level_error.add(output.counts);
  const bool is_leaf = may_be_leaf && own.error <= own.bound;
  CookedTile cooked = tile.finish(
      tile.mesher().tin(), is_leaf && !own.is_near_data ? 0 : own.error,
      [&](int u, int v) { return normal_on(surface, {u, v}); }, std::move(mask));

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
