#pragma once

#include <optional>
#include <variant>

#include "call_lock.h"
#include "talus/runtime/patch_sources.h"
#include "talus/runtime/seams.h"
#include "talus/runtime/stitching.h"
#include "talus/runtime/streaming.h"
#include "tiles.h"

namespace talus::c {

/// Water, with those members of a HeightStream that it needs to stand in for one.
class WaterStream {
 public:
  WaterStream(WaterOptions water, PatchOptions patches)
      : source_(std::move(water)), selector_(std::move(patches)) {}

  StreamUpdate<HeightBuffers> update(const View& view);
  static void confirm(TileKey /*key*/) {}
  void set_transition(Transition transition) { selector_.set_transition(transition); }
  [[nodiscard]] const PatchSelector& selection() const { return selector_; }
  [[nodiscard]] glm::dvec3 vertex(const Patch& patch, glm::ivec2 v) const {
    return selector_.vertex(source_, patch, v);
  }
  void drawn_heights(std::span<const glm::dvec2> points, std::span<double> answers) const;

 private:
  WaterSource source_;
  PatchSelector selector_;
};

/// What a talus_stream stands for, with the arrays that its last update points to.
/// Lock `mutex` to use it.
class AnyStream {
 public:
  using Kind = std::variant<HeightStream, MeshStream, WaterStream>;
  explicit AnyStream(Kind stream) : stream_(std::move(stream)) {}

  talus_update advance(const View& view);
  void confirm(TileKey key);
  void set_transition(Transition transition);

  [[nodiscard]] const talus_stream_info& info() const { return info_; }
  [[nodiscard]] std::span<const AnyTile> arrived() const { return arrived_; }
  [[nodiscard]] std::span<const AnyTile> changed() const { return changed_; }
  [[nodiscard]] std::span<const LoadFailure> failures() const { return failures_; }
  void heights(std::span<const glm::dvec2> points, std::span<double> answers) const;

  /// These throw Misuse for mesh tiles, and before the first update.
  [[nodiscard]] const PatchSelector& selection() const;
  [[nodiscard]] const Patch& patch(size_t index) const;
  void vertices(size_t index, glm::dvec3* positions, size_t capacity) const;
  [[nodiscard]] const VertexBlocks& blocks(int limit);

  /// Throws Misuse for any but a heightfield's stream that has been updated.
  [[nodiscard]] SeamSide seam_side() const;

  CallLock mutex;

 private:
  template <class Buffers>
  void list_changes(const StreamUpdate<Buffers>& changes, talus_update& update);
  void list_patches(talus_update& update);

  Kind stream_;
  bool updated_ = false;
  talus_stream_info info_{};
  std::vector<AnyTile> arrived_;
  std::vector<AnyTile> changed_;
  std::vector<LoadFailure> failures_;
  std::vector<talus_tile_key> left_;
  std::vector<talus_tile> arrived_tiles_;
  std::vector<talus_tile_key> drawn_tiles_;
  std::vector<talus_patch> patches_;
  std::optional<VertexBlocks> blocks_;
  int block_limit_ = 0;
};

}  // namespace talus::c
