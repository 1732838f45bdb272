#pragma once

#include <memory>

#include "runtime/heightfield/height_tiles.h"
#include "runtime/terrain/surface.h"
#include "runtime/terrain/tile_cache.h"

namespace talus {

/// Queries on a regular grid. A "grid position" counts finest quads from the first sample.
class Heightfield final : public Surface {
 public:
  /// How far outside a triangle, in quads, rounding may leave a point that lies on its edge.
  static constexpr double edge_slack = 1e-6;

  /// `store` gives the splatmaps, and may be null.
  Heightfield(HeightTiles tiles, const std::shared_ptr<const TileStore>& store,
              uint64_t cache_bytes);

  [[nodiscard]] const HeightTiles& tiles() const { return tiles_; }
  [[nodiscard]] glm::ivec2 quads() const { return tiles_.layout.size - 1; }
  [[nodiscard]] std::shared_ptr<const HeightSamples> tile(TileKey key) const {
    return cache_.get(tiles_.slot(key));
  }
  [[nodiscard]] bool is_painted() const { return painted_ != nullptr; }
  [[nodiscard]] glm::dvec2 to_grid(glm::dvec2 point) const {
    return (point - tiles_.layout.south_west) / tiles_.layout.spacing;
  }

  [[nodiscard]] std::span<const TileEntry> index() const override { return tiles_.index; }
  void heights(std::span<const glm::dvec2> points, std::span<double> answers,
               const Placement& placement, Interpolation interpolation) const override;
  void group_by_tile(std::span<const glm::dvec2> points, const Placement& placement,
                     const GroupVisitor& visit) const override;
  [[nodiscard]] std::optional<GroundPoint> ground(glm::dvec2 point) const override;
  [[nodiscard]] std::optional<double> first_hit(const Stretch& stretch) const override;
  [[nodiscard]] HeightRange height_range(const Box2& area, int coarsest_level) const override;
  void visit_triangles(const Box2& area, const Terrain::TriangleVisitor& visit) const override;

 private:
  /// The painted layer with most weight at each sample of a finest tile.
  struct StrongestLayers {
    Grid<uint8_t> layers;
    [[nodiscard]] uint64_t bytes() const { return layers.values().size(); }
  };

  [[nodiscard]] int material_at(glm::dvec2 position) const;

  HeightTiles tiles_;
  TileCache<HeightSamples> cache_;
  std::unique_ptr<TileCache<StrongestLayers>> painted_;
};

/// Reads the samples of one level, and keeps the last tile at hand. For one thread.
class SampleReader {
 public:
  SampleReader(const Heightfield& field, int level);
  explicit SampleReader(const Heightfield& field) : SampleReader(field, field.tiles().depth) {}

  /// The level's quads each way.
  [[nodiscard]] glm::ivec2 quads() const { return quads_; }
  /// The tile that holds one of the level's quads.
  [[nodiscard]] const HeightSamples& tile_over(glm::ivec2 quad);
  /// NaN for a hole, and outside.
  [[nodiscard]] double height(glm::ivec2 sample);
  /// The rise for each quad east and north: central differences, one-sided at edges and holes.
  [[nodiscard]] glm::dvec2 slope(glm::ivec2 sample);
  /// A quad's heights: south-west, south-east, north-west and north-east.
  [[nodiscard]] std::array<double, 4> corners(glm::ivec2 quad);

  /// The height at a grid position, from only those samples that have weight there. So ground
  /// reaches to the very edge of the terrain and of its holes.
  [[nodiscard]] double height_at(glm::dvec2 position);

 private:
  const Heightfield& field_;
  glm::ivec2 quads_;
  TileKey key_;
  std::shared_ptr<const HeightSamples> tile_;
};

}  // namespace talus
