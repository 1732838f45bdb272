#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>
#include <utility>

namespace talus {

/// A value for each of some slots, in the order that they were last used. For one thread at a time.
template <class Value>
class RecentSlots {
 public:
  [[nodiscard]] size_t size() const { return items_.size(); }

  /// Makes the slot the newest. Null if it has no value.
  Value* touch(size_t slot) {
    const auto found = places_.find(slot);
    if (found == places_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found->second);
    return &found->second->second;
  }
  /// For a slot that has no value.
  void add(size_t slot, Value value) {
    items_.emplace_front(slot, std::move(value));
    places_[slot] = items_.begin();
  }

  [[nodiscard]] const Value& oldest() const { return items_.back().second; }
  void touch_oldest() { touch(items_.back().first); }
  void drop_oldest() {
    places_.erase(items_.back().first);
    items_.pop_back();
  }

 private:
  using Items = std::list<std::pair<size_t, Value>>;

  Items items_;
  std::unordered_map<size_t, typename Items::iterator> places_;
};

}  // namespace talus
