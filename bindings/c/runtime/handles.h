#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "boundary.h"

namespace talus::c {

/// Numbers of all kinds of handle, so that one kind is never taken for another.
inline std::atomic<uint64_t> last_handle = 0;

/// Objects by number. A call that is using one keeps it alive, even if another thread closes it.
template <class T>
class Handles {
 public:
  uint64_t add(std::shared_ptr<T> object) {
    const std::unique_lock lock(mutex_);
    return objects_.emplace(++last_handle, std::move(object)).first->first;
  }
  std::shared_ptr<T> get(uint64_t id) const {
    const std::shared_lock lock(mutex_);
    return find(id)->second;
  }
  /// The object is destroyed outside the lock, since that may call back into the API.
  std::shared_ptr<T> remove(uint64_t id) {
    const std::unique_lock lock(mutex_);
    return std::move(objects_.extract(find(id)).mapped());
  }

 private:
  auto find(uint64_t id) const {
    const auto found = objects_.find(id);
    if (found == objects_.end()) throw Misuse("the handle was never opened, or has been closed");
    return found;
  }

  mutable std::shared_mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<T>> objects_;
};

/// What is still open at exit is never destroyed. That would call back into a program whose own
/// runtime has ended, and on Windows it would wait for threads that are gone.
template <class T>
Handles<T>& handles() {
  static auto* const open = new Handles<T>;
  return *open;
}

}  // namespace talus::c
