#pragma once

#include <memory>

#include "runtime/mesh/tile_tree.h"
#include "runtime/mesh/triangle_grid.h"
#include "runtime/terrain/surface.h"
#include "runtime/terrain/tile_cache.h"

namespace talus {

/// Where a stretch meets mesh tiles.
struct MeshHit {
  double t = 0;
  /// In the tile's own turn of the globe.
  glm::dvec3 position{0};
  std::shared_ptr<const TriangleGrid> grid;
  uint32_t triangle = 0;

  [[nodiscard]] HitFace face() const { return grid->face(triangle, position); }
};

/// Queries on mesh tiles, in either frame.
class MeshSurface final : public Surface {
 public:
  MeshSurface(const std::shared_ptr<const TileStore>& store, uint64_t cache_bytes);

  [[nodiscard]] const TileTree& tree() const { return tree_; }
  /// Rounding may move a point this far.
  [[nodiscard]] double slack() const { return slack_; }
  /// On the globe, the same point with a longitude from -180 to 180.
  [[nodiscard]] glm::dvec2 wrapped(glm::dvec2 point) const;
  /// Holds the heights under `area`, from the index alone.
  [[nodiscard]] HeightRange rough_range(const Box2& area) const;
  [[nodiscard]] std::optional<MeshHit> hit(const Stretch& stretch) const;

  /// `part` is what the tile gives of the area. Adding `shift` to a longitude takes it back to the
  /// area's turn of the globe.
  using PartVisitor = std::function<void(int node, const Box2& part, double shift)>;
  /// Gives the finest tiles that have ground in `area`, or touch it, without reading them.
  void visit_parts(const Box2& area, const PartVisitor& visit) const;
  /// The tile stays in memory for as long as the result is held.
  [[nodiscard]] std::shared_ptr<const TriangleGrid> grid(int node) const {
    return cache_.get(node);
  }

  [[nodiscard]] std::span<const TileEntry> index() const override { return tree_.index(); }
  void heights(std::span<const glm::dvec2> points, std::span<double> answers,
               const Placement& placement, Interpolation interpolation) const override;
  void group_by_tile(std::span<const glm::dvec2> points, const Placement& placement,
                     const GroupVisitor& visit) const override;
  [[nodiscard]] std::optional<GroundPoint> ground(glm::dvec2 point) const override;
  [[nodiscard]] std::optional<double> first_hit(const Stretch& stretch) const override;
  [[nodiscard]] HeightRange height_range(const Box2& area, int coarsest_level) const override;
  void visit_triangles(const Box2& area, const Terrain::TriangleVisitor& visit) const override;

 private:
  [[nodiscard]] bool in_extent(glm::dvec2 point) const;
  /// A node for each point, or the number of nodes for none.
  [[nodiscard]] uint32_t slot_at(glm::dvec2 point) const;
  /// Calls `visit(area, shift)` for each turn of the globe that `area` touches. Adding the shift to
  /// a longitude takes it back to the caller's turn.
  template <class Visit>
  void each_turn(const Box2& area, const Visit& visit) const;

  TileTree tree_;
  /// Where points have ground: one box, or two either side of the antimeridian. The tiles of a
  /// globe go on beyond its data, because clients need whole ones, but that is not ground.
  std::vector<Box2> extents_;
  double slack_;
  TileCache<TriangleGrid> cache_;
};

}  // namespace talus
