#pragma once

#include <filesystem>
#include <glm/gtc/type_ptr.hpp>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "talus/runtime/terrain.h"
#include "talus/talus.h"

/// What every function of the C API needs to keep C++ on its own side.
namespace talus::c {

inline constexpr double no_answer = std::numeric_limits<double>::quiet_NaN();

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

inline std::span<const glm::dvec3> positions_of(const double* coordinates, size_t count,
                                                const char* name) {
  return array_of(reinterpret_cast<const glm::dvec3*>(coordinates), count, name);
}

/// From UTF-8, whatever the system's own encoding is.
inline std::filesystem::path path_of(const char* path) {
  const std::string_view text = &required(path, "path");
  return std::u8string(text.begin(), text.end());
}

template <class T>
T or_default(T value, T fallback) {
  return value != T{} ? value : fallback;
}

inline std::string text_of(const char* text, const char* fallback = "") {
  return text != nullptr ? text : fallback;
}

/// Null for no items, which is how the API says that an array is absent.
template <class To, class T>
const To* first_of(const std::vector<T>& items) {
  return items.empty() ? nullptr : reinterpret_cast<const To*>(items.data());
}

template <class T, size_t N, class Vector>
void put(T (&to)[N], const Vector& from) {
  static_assert(Vector::length() == N);
  for (int i = 0; i < Vector::length(); ++i) to[i] = from[i];
}

inline glm::dvec2 point_of(const double* point) {
  return glm::make_vec2(&required(point, "point"));
}

inline Box2 box_of(const talus_area* area) {
  return {glm::make_vec2(required(area, "area").low), glm::make_vec2(area->high)};
}

inline talus_area area_of(const Box2& box) {
  return {{box.low.x, box.low.y}, {box.high.x, box.high.y}};
}

inline talus_height_range range_of(const HeightRange& range) {
  return range.empty() ? talus_height_range{no_answer, no_answer}
                       : talus_height_range{range.low, range.high};
}

inline TileKey key_of(talus_tile_key packed) {
  const TileKey key = TileKey::unpack(packed);
  if (packed < 0 || key.level > TileKey::max_level) throw Misuse("there is no such tile key");
  return key;
}

/// A caller's `user` pointer, which is released when its last copy goes.
using User = std::shared_ptr<void>;

inline User user_of(void* user, void (*release)(void*)) {
  return {user, [release](void* last) {
            if (release != nullptr) release(last);
          }};
}

}  // namespace talus::c
