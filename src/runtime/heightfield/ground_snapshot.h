#pragma once

#include <memory>
#include <vector>

#include "runtime/heightfield/edit_tree.h"

namespace talus {

class Heightfield;

/// A heightfield with its edits as they were at one moment. It must not outlive the heightfield.
class GroundSnapshot {
 public:
  /// A null `state` gives the unedited ground.
  explicit GroundSnapshot(const Heightfield& field,
                          std::shared_ptr<const detail::EditState> state = nullptr)
      : field_(&field), state_(std::move(state)) {}

  [[nodiscard]] const Heightfield& field() const { return *field_; }
  [[nodiscard]] const std::shared_ptr<const detail::EditState>& state() const { return state_; }
  [[nodiscard]] bool is_edited() const { return state_ != nullptr; }
  [[nodiscard]] uint64_t version() const { return state_ ? state_->version : 0; }

  /// The edits on a tile, or null. The second is null unless heights or holes are among them.
  [[nodiscard]] const EditNode* edits(TileKey key) const;
  [[nodiscard]] const EditNode* ground_edits(TileKey key) const;

  /// These read no tile. The finest heights under a tile:
  [[nodiscard]] HeightRange range(TileKey key) const;
  /// An item of HeightfieldLayout::spans, or the last if there are fewer.
  [[nodiscard]] double span(size_t item) const;
  /// Brings up to date the ranges of a tile that is unedited, or was edited earlier.
  void update_ranges(TileKey key, BlockRanges& ranges) const;

  /// These may read tiles. While a tile is held, it is not read again.
  [[nodiscard]] std::shared_ptr<const HeightSamples> tile(TileKey key) const;
  /// Of any level. Null if the terrain has no paint.
  [[nodiscard]] std::shared_ptr<const SplatTile> paint(TileKey key) const;
  /// At a finest sample. All 0 if the terrain has no paint.
  [[nodiscard]] PaintWeights weights(glm::ivec2 sample) const;
  /// The layer with most weight at the sample nearest to a grid position, or -1.
  [[nodiscard]] int material_at(glm::dvec2 position) const;
  /// Rectangles of finest samples.
  [[nodiscard]] SpanGrid<EditedSample> samples(const GridSpan& span) const;
  [[nodiscard]] SpanGrid<PaintWeights> weights(const GridSpan& span) const;

 private:
  const Heightfield* field_;
  std::shared_ptr<const detail::EditState> state_;
};

/// Stands instances on the ground where it has been edited, and drops those over a hole that was
/// cut. They are in the terrain's own coordinates.
void follow_edits(const GroundSnapshot& ground, std::vector<Instance>& instances);

}  // namespace talus
