#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/vec2.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace talus::bare_earth {

/// Keeps what was made for the squares of a grid that were used last. Safe to use from several
/// threads, of which one makes a value while the others that want it wait.
template <class Value>
class RecentSquares {
 public:
  /// Never lowers the capacity.
  void make_room(size_t capacity) {
    const std::scoped_lock lock(mutex_);
    capacity_ = std::max(capacity_, capacity);
  }

  /// If `make` throws, the next caller tries again.
  template <class Make>
  [[nodiscard]] std::shared_ptr<const Value> get(glm::ivec2 square, const Make& make) {
    const std::shared_ptr<Slot> slot = slot_of(square);
    const std::scoped_lock lock(slot->making);
    if (!slot->value) slot->value = make();
    return {slot, &*slot->value};
  }

  /// Makes the value, unless another thread is doing so. Threads that need the same squares thus
  /// share the work.
  template <class Make>
  void prepare(glm::ivec2 square, const Make& make) {
    const std::shared_ptr<Slot> slot = slot_of(square);
    const std::unique_lock lock(slot->making, std::try_to_lock);
    if (lock && !slot->value) slot->value = make();
  }

 private:
  struct Slot {
    std::mutex making;
    std::optional<Value> value;
    uint64_t last_use = 0;
  };

  std::shared_ptr<Slot> slot_of(glm::ivec2 square) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Slot>& held = slots_[{square.x, square.y}];
    if (!held) held = std::make_shared<Slot>();
    held->last_use = ++uses_;
    std::shared_ptr<Slot> slot = held;
    if (slots_.size() > capacity_) {
      slots_.erase(std::ranges::min_element(
          slots_, {}, [](const auto& entry) { return entry.second->last_use; }));
    }
    return slot;
  }

  size_t capacity_ = 1;
  std::mutex mutex_;
  std::map<std::pair<int, int>, std::shared_ptr<Slot>> slots_;
  uint64_t uses_ = 0;
};

}  // namespace talus::bare_earth
