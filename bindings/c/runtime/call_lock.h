#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "handles.h"
#include "sized.h"

namespace talus::c {

/// A stream's mutex. A callback that calls its own stream gets a Misuse, and not a deadlock.
class CallLock {
 public:
  void lock() {
    refuse_holder();
    mutex_.lock();
    holder_ = std::this_thread::get_id();
  }
  bool try_lock() {
    refuse_holder();
    if (!mutex_.try_lock()) return false;
    holder_ = std::this_thread::get_id();
    return true;
  }
  void unlock() {
    holder_ = std::thread::id();
    mutex_.unlock();
  }

 private:
  void refuse_holder() const {
    if (holder_.load() == std::this_thread::get_id())
      throw Misuse("a callback called the stream that is calling it. Do that after it returns.");
  }

  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

/// Calls `use` with the stream that has this number, and with its `mutex` locked.
template <class Stream, class Use>
void with_locked(uint64_t id, Use use) {
  const auto open = handles<Stream>().get(id);
  const std::scoped_lock lock(open->mutex);
  use(*open);
}

/// Fills in an update, unless a callback has closed the stream that its arrays lie in.
template <class Stream, class Update>
void give_update(uint64_t id, Update* target, const Update& update) {
  handles<Stream>().get(id);
  give(target, update, "the update");
}

}  // namespace talus::c
