#pragma once

#include <list>
#include <mutex>

namespace talus {

/// Lends a T that is costly to make, as its last user left it. It serves in place of a
/// `thread_local`, which mingw-w64 frees before it runs the destructor.
template <class T>
class Reused {
 public:
  Reused() {
    if (const std::scoped_lock lock(shelf().mutex); !shelf().idle.empty())
      held_.splice(held_.end(), shelf().idle, shelf().idle.begin());
    if (held_.empty()) held_.emplace_back();
  }
  Reused(const Reused&) = delete;
  Reused& operator=(const Reused&) = delete;
  ~Reused() {
    const std::scoped_lock lock(shelf().mutex);
    shelf().idle.splice(shelf().idle.begin(), held_);
  }

  T& operator*() { return held_.front(); }
  T* operator->() { return &held_.front(); }

 private:
  struct Shelf {
    std::mutex mutex;
    std::list<T> idle;
  };
  /// It is never destroyed, since a load may still be running when the program ends.
  static Shelf& shelf() {
    static auto* const shared = new Shelf;
    return *shared;
  }

  std::list<T> held_;
};

}  // namespace talus
