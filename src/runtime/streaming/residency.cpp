#include "runtime/streaming/residency.h"

#include <algorithm>
#include <tuple>

#include "core/fail.h"

namespace talus {
namespace {

LoaderOptions loader_options(const StreamOptions& options) {
  if (options.arrivals_per_update < 1) {
    fail("arrivals_per_update must be at least 1, not {}.", options.arrivals_per_update);
  }
  return {options.executor, options.arrivals_per_update, options.retry};
}

}  // namespace

Residency::Residency(const StreamOptions& options, Load load)
    : budget_(options.budget_bytes),
      await_confirmation_(options.await_confirmation),
      change_in_place_(options.change_in_place || options.await_confirmation),
      loader_(std::move(load), loader_options(options)) {}

void Residency::begin_update() {
  ++frame_;
  wanted_.clear();
  for (auto& [key, loaded, error] : loader_.collect(TileLoader<Loaded>::Report::every_failure)) {
    Slot& slot = slots_.at(key);
    loading_bytes_ -= slot.bytes;
    if (!loaded) {
      if (!loader_.will_retry(key)) slot.bytes = 0;
      slot.stage = Stage::absent;
      if (loader_.failures(key) == 1) failed_.push_back({key, std::move(error)});
      continue;
    }
    slot.bytes = loaded->bytes;
    slot.tile = std::move(loaded->tile);
    slot.stage = await_confirmation_ ? Stage::unconfirmed : Stage::drawable;
    resident_bytes_ += slot.bytes;
    resident_.push_back(&slot);
    arrived_.push_back(&slot);
  }
}

bool Residency::want(TileKey key, double distance, uint64_t likely_bytes) {
  auto found = slots_.find(key);
  if (found == slots_.end())
    found = slots_.emplace(key, Slot{.key = key, .bytes = likely_bytes}).first;
  Slot& slot = found->second;
  if (slot.wanted != frame_) {
    slot.wanted = frame_;
    slot.distance = distance;
    wanted_.push_back(&slot);
  }
  return slot.stage == Stage::drawable;
}

const void* Residency::find(TileKey key) const {
  const auto found = slots_.find(key);
  const bool drawable = found != slots_.end() && found->second.stage == Stage::drawable;
  return drawable ? found->second.tile.get() : nullptr;
}

void Residency::confirm(TileKey key) {
  const auto found = slots_.find(key);
  if (found != slots_.end() && found->second.stage == Stage::unconfirmed) {
    found->second.stage = Stage::drawable;
  }
}

void Residency::revise(const std::function<Loaded(const Loaded&)>& renew) {
  for (Slot* slot : resident_) {
    Loaded next = renew({slot->tile, slot->bytes});
    resident_bytes_ += next.bytes - std::exchange(slot->bytes, next.bytes);
    if (next.tile == slot->tile) continue;
    slot->tile = std::move(next.tile);
    if (is_unreported(slot->key)) continue;
    if (change_in_place_) {
      changed_.push_back(slot);
      continue;
    }
    left_.push_back(slot->key);
    arrived_.push_back(slot);
  }
}

bool Residency::is_unreported(TileKey key) const {
  const auto is_it = [key](const Slot* slot) { return slot->key == key; };
  return std::ranges::any_of(arrived_, is_it) || std::ranges::any_of(changed_, is_it);
}

void Residency::grant() {
  std::ranges::sort(wanted_, {}, [](const Slot* slot) {
    return std::tuple(slot->key.level, slot->distance, slot->key.packed());
  });
  over_budget_ = false;
  uint64_t total = 0;
  for (Slot* slot : wanted_) {
    total += slot->bytes;
    over_budget_ |= total > budget_;
    if (!over_budget_ || slot->key.level == 0) slot->granted = frame_;
  }
}

bool Residency::plan() {
  grant();
  used_tile_left_ = false;
  ranked_for_eviction_ = false;
  make_room(0);
  settled_ = true;
  retrying_ = 0;
  bool has_room = true;
  for (Slot* slot : wanted_) {
    if (slot->granted != frame_ || slot->stage == Stage::drawable) continue;
    // Retries leave a stream settled, or a loop that waits for that might never end.
    settled_ &= loader_.failures(slot->key) > 0;
    if (loader_.will_retry(slot->key)) ++retrying_;
    if (!has_room || slot->stage != Stage::absent || !loader_.would_start(slot->key)) continue;
    // Loads that are no longer wanted still hold room, which is freed when they finish.
    has_room = make_room(slot->bytes) || slot->key.level == 0;
    if (has_room) start(*slot);
  }
  settled_ &= loader_.idle() && !used_tile_left_;
  return used_tile_left_;
}

bool Residency::make_room(uint64_t bytes) {
  const auto fits = [&] { return resident_bytes_ + loading_bytes_ + bytes <= budget_; };
  if (!fits() && !ranked_for_eviction_) {
    // Tiles are evicted from the end of this order. A parent is wanted whenever its children are,
    // so it is evicted after them.
    std::ranges::sort(resident_, {}, [&](const Slot* slot) {
      return std::tuple(slot->granted != frame_, frame_ - slot->wanted, slot->key.level,
                        slot->distance);
    });
    ranked_for_eviction_ = true;
  }
  while (!fits() && !resident_.empty() && resident_.back()->granted != frame_) {
    evict(*resident_.back());
    resident_.pop_back();
  }
  return fits();
}

void Residency::evict(Slot& slot) {
  used_tile_left_ |= slot.wanted == frame_ && slot.stage == Stage::drawable;
  slot.stage = Stage::absent;
  slot.tile.reset();
  std::erase(changed_, &slot);
  resident_bytes_ -= slot.bytes;
  // A tile that arrives and is evicted in the same update is never reported to the caller.
  if (std::erase(arrived_, &slot) == 0) left_.push_back(slot.key);
}

void Residency::start(Slot& slot) {
  loader_.request(slot.key);
  slot.stage = Stage::loading;
  loading_bytes_ += slot.bytes;
}

}  // namespace talus
