#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "talus/runtime/streaming.h"

namespace talus {

/// Decides which tiles a stream keeps, loads and evicts, for any kind of tile. In each update,
/// selection says which tiles it wants. They are ranked, coarse before fine and near before far,
/// and as many as fit the budget are granted. What a level wants depends only on the levels above
/// it, so a still view settles, even over budget.
class Residency {
 public:
  struct Loaded {
    std::shared_ptr<const void> tile;
    uint64_t bytes = 0;
  };
  using Load = TileLoader<Loaded>::Read;

  Residency(const StreamOptions& options, Load load);

  /// Takes in finished loads, calls `select`, and starts new loads. `select` is called again if a
  /// tile that it used has been evicted. `Held` is the type that `Load` makes.
  template <class Held, class Buffers, class Select>
  void update(StreamUpdate<Buffers>& result, const Select& select) {
    begin_update();
    select();
    if (plan()) select();
    result.left = left_;
    result.failed = failed_;
    const auto report = [](const std::vector<Slot*>& slots, auto& tiles) {
      tiles.clear();
      for (const Slot* slot : slots)
        tiles.push_back(std::static_pointer_cast<const Held>(slot->tile));
    };
    report(arrived_, result.arrived);
    report(changed_, result.changed);
    result.over_budget = over_budget_;
    result.settled = settled_;
    result.retrying = retrying_;
    result.resident_bytes = resident_bytes_;
    left_.clear();
    failed_.clear();
    arrived_.clear();
    changed_.clear();
  }

  /// For `select`: asks for a tile, and says whether it can be drawn now. `likely_bytes` counts
  /// against the budget until its true size is known.
  [[nodiscard]] bool want(TileKey key, double distance, uint64_t likely_bytes);
  /// Null unless the tile can be drawn.
  [[nodiscard]] const void* find(TileKey key) const;
  void confirm(TileKey key);
  /// For `select`, before it wants anything: offers each tile that is held, those that have just
  /// arrived among them, to `renew`. That returns the tile and its bytes as they are to be.
  void revise(const std::function<Loaded(const Loaded&)>& renew);
  /// Whether the caller has yet to be told of this tile, so that all of it is new to the caller.
  [[nodiscard]] bool is_unreported(TileKey key) const;

 private:
  enum class Stage : uint8_t { absent, loading, unconfirmed, drawable };
  struct Slot {
    TileKey key;
    Stage stage = Stage::absent;
    std::shared_ptr<const void> tile;
    /// The tile's size. It is remembered after eviction, or a tile too large for the budget would
    /// be loaded over and over.
    uint64_t bytes = 0;
    /// The updates in which it was last wanted and granted.
    uint64_t wanted = 0;
    uint64_t granted = 0;
    double distance = 0;
  };

  void begin_update();
  [[nodiscard]] bool plan();
  void grant();
  /// Evicts until `bytes` more fit, and says whether they do.
  bool make_room(uint64_t bytes);
  void evict(Slot& slot);
  void start(Slot& slot);

  uint64_t budget_;
  bool await_confirmation_;
  bool change_in_place_;
  TileLoader<Loaded> loader_;
  std::unordered_map<TileKey, Slot> slots_;
  uint64_t frame_ = 0;
  uint64_t loading_bytes_ = 0;
  uint64_t resident_bytes_ = 0;
  bool over_budget_ = false;
  bool settled_ = false;
  int retrying_ = 0;
  bool used_tile_left_ = false;
  bool ranked_for_eviction_ = false;
  std::vector<Slot*> wanted_;
  std::vector<Slot*> resident_;
  /// Changes that no update has reported yet, which outlast a selection that throws.
  std::vector<Slot*> arrived_;
  std::vector<Slot*> changed_;
  std::vector<TileKey> left_;
  std::vector<LoadFailure> failed_;
};

}  // namespace talus
