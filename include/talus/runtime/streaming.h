#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "talus/runtime/patches.h"
#include "talus/runtime/terrain.h"
#include "talus/runtime/tile_buffers.h"
#include "talus/runtime/tile_loader.h"
#include "talus/runtime/view.h"

/// Selection and loading together. Tiles load in the background, coarse and near ones first, and
/// a parent stands in until its children can be drawn. An update never waits for the disk, or
/// for a TileSource.
///
/// Call `update` and `confirm` from one thread. Between such calls, const members are safe from
/// any. A stream may be destroyed with loads in flight.
namespace talus {

struct StreamOptions {
  /// Leave this empty to have the stream load tiles on a thread of its own. If the executor runs
  /// loads immediately, updates wait for the disk. That suits an offline renderer, which should
  /// update until `settled` is true.
  Executor executor;
  /// A cap on the bytes of tiles held and being loaded. The least recently used leave first. The
  /// roots always load, whatever they take.
  uint64_t budget_bytes = uint64_t{192} << 20;
  /// The most tiles that may arrive in one update. It also limits the loads in flight.
  int arrivals_per_update = 16;
  /// Whether an arrived tile waits for `confirm` before it is drawn.
  bool await_confirmation = false;
  BufferOptions buffers;
  RetryOptions retry = {};
  /// How a tile that an edit has changed is reported. By default it leaves and arrives again in one
  /// update. With this it is in StreamUpdate::changed instead. `await_confirmation` implies it,
  /// since an edit changes every level up to the root, and nothing could be drawn meanwhile.
  bool change_in_place = false;
};

/// A tile that could not be read. Its parent stays, and it is tried again while the view wants it.
/// Only the first of its failures in a row is reported.
struct LoadFailure {
  TileKey key;
  std::string message;
};

/// What one update changed. Free the tiles that left, upload those that arrived, then draw.
template <class Buffers>
struct StreamUpdate {
  std::vector<TileKey> left;
  std::vector<std::shared_ptr<const Buffers>> arrived;
  std::vector<LoadFailure> failed;
  /// The view wants more than the budget holds, and the ground is coarser for it.
  bool over_budget = false;
  /// Every tile that the view wants is drawable or has failed. Unless some are `retrying`, the same
  /// view will draw the same again.
  bool settled = false;
  uint64_t resident_bytes = 0;
  /// The wanted tiles that have failed, and that later updates will try again.
  int retrying = 0;
  /// With StreamOptions::change_in_place: new buffers for tiles that are held already. Upload their
  /// changed texels before drawing.
  std::vector<std::shared_ptr<const Buffers>> changed;
};

/// Streams a heightfield. Tiles load all round the eye, so turning never shows coarser ground.
class HeightStream {
 public:
  /// `neighbours` are as for HeightfieldSource. Throws Error if `terrain` is no heightfield.
  explicit HeightStream(Terrain terrain, const StreamOptions& options = {},
                        PatchOptions patches = {}, std::span<const Terrain> neighbours = {});
  HeightStream(HeightStream&&) noexcept;
  HeightStream& operator=(HeightStream&&) noexcept;
  ~HeightStream();

  /// The result is valid until the next update.
  const StreamUpdate<HeightBuffers>& update(const View& view);
  /// Tells the stream that an arrived tile is uploaded. A tile evicted since then is ignored.
  void confirm(TileKey key);
  void set_transition(Transition transition);

  [[nodiscard]] const Terrain& terrain() const;
  /// The patches to draw, their grid and their morph bands. patch_texels finds their tiles.
  [[nodiscard]] const PatchSelector& selection() const;
  [[nodiscard]] glm::dvec3 vertex(const Patch& patch, glm::ivec2 v) const;
  /// The height as drawn, morph and stand-ins included. The batch writes NaN for no ground.
  [[nodiscard]] std::optional<double> drawn_height(glm::dvec2 point) const;
  void drawn_heights(std::span<const glm::dvec2> points, std::span<double> answers) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Streams mesh tiles, in either frame.
class MeshStream {
 public:
  /// Throws Error if the terrain's surface is not mesh tiles.
  explicit MeshStream(Terrain terrain, const StreamOptions& options = {});
  MeshStream(MeshStream&&) noexcept;
  MeshStream& operator=(MeshStream&&) noexcept;
  ~MeshStream();

  /// The result is valid until the next update.
  const StreamUpdate<MeshBuffers>& update(const View& view);
  /// Tells the stream that an arrived tile is uploaded. A tile evicted since then is ignored.
  void confirm(TileKey key);

  [[nodiscard]] const Terrain& terrain() const;
  /// The tiles to draw, near to far.
  [[nodiscard]] std::span<const TileKey> tiles() const;
  /// The height on the tile drawn there; outside the frustum, on the coarse one held for it. The
  /// batch writes NaN for no ground.
  [[nodiscard]] std::optional<double> drawn_height(glm::dvec2 point) const;
  void drawn_heights(std::span<const glm::dvec2> points, std::span<double> answers) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Replaces `tiles` with the mesh tiles that the view wants, near to far, reading none of them.
/// Throws Error if the terrain's surface is not mesh tiles.
void select_mesh_tiles(const Terrain& terrain, const View& view, std::vector<TileKey>& tiles);

}  // namespace talus
