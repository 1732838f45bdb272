#pragma once

#include <functional>
#include <mutex>

#include "runtime/heightfield/heightfield.h"
#include "talus/runtime/edits.h"

namespace talus {

/// One edit in the making. Nobody sees it until `commit`, and other edits wait meanwhile.
class EditDraft {
 public:
  explicit EditDraft(const Heightfield& field);

  /// The ground as it was when the draft began.
  [[nodiscard]] const GroundSnapshot& before() const { return before_; }

  /// Each calls `change` for the parts of a span of finest samples, one after another. It alters
  /// the values within the part, which for a sample are `now` and `is_hole`.
  template <class T>
  using Change = std::function<void(const GridSpan& part, SpanGrid<T>& values)>;
  void reshape(const GridSpan& span, const Change<EditedSample>& change);
  void repaint(const GridSpan& span, const Change<PaintWeights>& change);
  /// Returns to an earlier state of this heightfield.
  void restore(const GroundSnapshot& earlier);

  /// Publishes the edit, if it changed anything.
  SampleBox commit();

 private:
  /// Changes one tile's node, whose children are already done.
  using NodeChange = std::function<void(TileKey key, EditNode& node)>;

  [[nodiscard]] GroundSnapshot so_far() const { return GroundSnapshot(field_, state_); }
  void reshape_part(const GridSpan& part, const Change<EditedSample>& change);
  void repaint_part(const GridSpan& part, const Change<PaintWeights>& change);
  /// Replaces the nodes of all tiles that hold any of the samples.
  void change_nodes(const GridSpan& samples, const NodeChange& change);

  const Heightfield& field_;
  std::unique_lock<std::mutex> lock_;
  GroundSnapshot before_;
  /// The edits so far, with the version that they will have.
  std::shared_ptr<detail::EditState> state_;
  GridSpan changed_;
};

[[nodiscard]] inline SampleBox to_sample_box(const GridSpan& span) {
  return span.empty() ? SampleBox{} : SampleBox{span.first, span.size()};
}

}  // namespace talus
