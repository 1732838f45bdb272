#pragma once

#include <atomic>
#include <glm/vec2.hpp>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "talus/runtime/terrain.h"
#include "talus/talus.h"

/// What every function of the C API needs to keep C++ on its own side.
namespace talus::c {

/// A mistake of the caller's.
class Misuse : public std::runtime_error {
 public:
  explicit Misuse(const std::string& what, talus_status code = TALUS_INVALID_ARGUMENT)
      : std::runtime_error(what), status(code) {}

  talus_status status;
};

/// Keeps the message of the exception being handled, and returns its status.
[[nodiscard]] talus_status status_of_exception() noexcept;

template <class Work>
[[nodiscard]] talus_status guarded(Work work) noexcept {
  try {
    work();
    return TALUS_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw Misuse(std::string(name) + " is null");
  return *pointer;
}

template <class T>
std::span<T> array_of(T* first, size_t count, const char* name) {
  return {count > 0 ? &required(first, name) : first, count};
}

template <class T>
std::span<T> room_for(size_t count, T* first, size_t capacity) {
  if (capacity < count) {
    throw Misuse("there is room for " + std::to_string(capacity) + " answers, and " +
                     std::to_string(count) + " are needed",
                 TALUS_SHORT_BUFFER);
  }
  return array_of(first, count, "the array for the answers");
}

inline std::span<const glm::dvec2> points_of(const double* coordinates, size_t count) {
  return array_of(reinterpret_cast<const glm::dvec2*>(coordinates), count, "points");
}

/// From UTF-8, whatever the system's own encoding is.
inline std::filesystem::path path_of(const char* path) {
  const std::string_view text = &required(path, "path");
  return std::u8string(text.begin(), text.end());
}

/// The size that the caller gave a versioned struct. Every field so far is of the first version.
template <class T>
void check_size(const T& value, const char* name) {
  if (value.struct_size < sizeof(T))
    throw Misuse(std::string(name) + "'s struct_size is not its sizeof");
}

/// The caller's options, or the defaults for null. Fields of a later version are ignored.
template <class T>
T options_of(const T* options) {
  if (options == nullptr) return T{};
  check_size(*options, "the options");
  return *options;
}

/// Fills a versioned struct of the caller's, and leaves its size as it is.
template <class T>
void give(T* target, T value, const char* name) {
  check_size(required(target, name), name);
  value.struct_size = target->struct_size;
  *target = value;
}

template <class T>
T or_default(T value, T fallback) {
  return value != T{} ? value : fallback;
}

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
    const auto found = objects_.find(id);
    if (found == objects_.end()) throw Misuse("the handle was never opened, or has been closed");
    return found->second;
  }
  void remove(uint64_t id) {
    const std::shared_ptr<T> last_use = get(id);
    const std::unique_lock lock(mutex_);
    objects_.erase(id);
  }

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<T>> objects_;
};

Handles<const Terrain>& terrains();

}  // namespace talus::c
