#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/heightfield/edited_tiles.h"
#include "runtime/heightfield/ground_snapshot.h"
#include "runtime/heightfield/height_tiles.h"
#include "runtime/heightfield/stored_paint.h"
#include "runtime/terrain/surface.h"
#include "runtime/terrain/tile_cache.h"

namespace talus {

/// Queries on a regular grid. A "grid position" counts finest quads from the first sample.
class Heightfield final : public Surface {
 public:
  /// How far outside a triangle, in quads, rounding may leave a point that lies on its edge.
  static constexpr double edge_slack = 1e-6;

  /// `store` gives the splatmaps. It is null for an array, which has `paint_layers` instead.
  Heightfield(HeightTiles tiles, const std::shared_ptr<const TileStore>& store,
              uint64_t cache_bytes, size_t paint_layers = 0);

  /// The layout, and the index and spans before any edit.
  [[nodiscard]] const HeightTiles& tiles() const { return tiles_; }
  [[nodiscard]] glm::ivec2 quads() const { return tiles_.layout.size - 1; }
  [[nodiscard]] GridSpan all_samples() const { return {{0, 0}, quads()}; }
  [[nodiscard]] HeightWords words() const { return words_; }
  [[nodiscard]] bool is_painted() const { return paint_ != nullptr; }
  /// Whether normals are stored. If not, they are taken from each level's heights.
  [[nodiscard]] bool has_normal_map() const { return has_normal_map_; }

  /// The ground with its edits so far. This takes no lock until there is one.
  [[nodiscard]] GroundSnapshot now() const {
    return version() == 0 ? GroundSnapshot(*this) : edited_now();
  }
  [[nodiscard]] uint64_t version() const { return version_.load(std::memory_order_acquire); }
  /// As GroundSnapshot's, each from a snapshot of its own.
  [[nodiscard]] std::shared_ptr<const HeightSamples> tile(TileKey key) const {
    return is_reshaped(tiles_.slot(key)) ? now().tile(key) : unedited_tile(key);
  }
  [[nodiscard]] std::shared_ptr<const SplatTile> paint(TileKey key) const {
    return now().paint(key);
  }
  /// Reads a tile's heights and paint. They stay in memory while the result is held, past the
  /// cache's budget too.
  [[nodiscard]] std::shared_ptr<const void> hold(TileKey key) const;

  [[nodiscard]] std::shared_ptr<const HeightSamples> unedited_tile(TileKey key) const {
    return cache_.get(tiles_.slot(key));
  }
  /// These two need paint.
  [[nodiscard]] std::shared_ptr<const SplatTile> unedited_paint(TileKey key) const {
    return paint_->tile(tiles_.slot(key));
  }
  [[nodiscard]] int unedited_material(TileKey key, glm::ivec2 texel) const {
    return paint_->material(tiles_.slot(key), texel);
  }
  [[nodiscard]] EditedTiles& edited_tiles() const { return edited_tiles_; }
  /// Differs from every other heightfield's for as long as anyone holds it.
  [[nodiscard]] const std::shared_ptr<const void>& identity() const { return identity_; }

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
  friend class EditDraft;

  /// Waits until no other edit is being made.
  [[nodiscard]] std::unique_lock<std::mutex> turn_to_edit() const;
  [[nodiscard]] GroundSnapshot edited_now() const;
  [[nodiscard]] bool is_reshaped(size_t slot) const {
    return reshaped_[slot].load(std::memory_order_acquire);
  }

  HeightTiles tiles_;
  /// Null for an array.
  std::shared_ptr<const TileStore> store_;
  HeightWords words_;
  bool has_normal_map_;
  /// Unedited tiles, which edits never replace. So its readers need no lock where it keeps them
  /// all.
  TileCache<HeightSamples> cache_;
  std::unique_ptr<StoredPaint> paint_;
  std::shared_ptr<const void> identity_ = std::make_shared<char>();

  /// Held for the whole of an edit, and never by a query.
  mutable std::mutex edit_mutex_;
  /// Held only to copy or replace `state_`.
  mutable std::mutex state_mutex_;
  mutable std::shared_ptr<const detail::EditState> state_;
  mutable std::atomic<uint64_t> version_ = 0;
  /// By slot. Each is set before the first edit of that tile's ground is published.
  mutable std::vector<std::atomic<bool>> reshaped_;
  mutable EditedTiles edited_tiles_;
};

/// The rise for each quad east and north, on the triangle of a quad that lies over `within`. NaN if
/// that triangle is missing.
[[nodiscard]] inline glm::dvec2 rise_over(const std::array<double, 4>& h, glm::dvec2 within) {
  return within.x >= within.y ? glm::dvec2(h[1] - h[0], h[3] - h[1])
                              : glm::dvec2(h[3] - h[2], h[2] - h[0]);
}

/// Reads the samples of one level, and keeps the last tile at hand. For one thread.
class SampleReader {
 public:
  SampleReader(GroundSnapshot ground, int level)
      : ground_(std::move(ground)),
        quads_(((ground_.field().quads() - 1) >> (ground_.field().tiles().depth - level)) + 1),
        key_{level, -1, -1} {}
  explicit SampleReader(const GroundSnapshot& ground)
      : SampleReader(ground, ground.field().tiles().depth) {}
  /// These read the ground as it is when they are made.
  SampleReader(const Heightfield& field, int level) : SampleReader(field.now(), level) {}
  explicit SampleReader(const Heightfield& field) : SampleReader(field, field.tiles().depth) {}

  [[nodiscard]] const GroundSnapshot& ground() const { return ground_; }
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
  GroundSnapshot ground_;
  glm::ivec2 quads_;
  TileKey key_;
  std::shared_ptr<const HeightSamples> tile_;
};

}  // namespace talus
