#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "boundary.h"

/// Structs of the size that the caller was compiled with, which may be more or less than ours.
/// What the smaller one lacks is zero.
namespace talus::c {

/// Every field is of whole words, and none of our structs comes near this size.
inline void check_size(size_t size, size_t least, const char* name, const char* field) {
  constexpr size_t word = 4, most = 1 << 16;
  if (size < least || size > most || size % word != 0)
    throw Misuse(std::string(name) + "'s " + field + " is not its sizeof");
}

template <class T>
size_t size_of(const T* value, const char* name) {
  const size_t size = required(value, name).struct_size;
  check_size(size, sizeof(size_t) + 1, name, "struct_size");
  return size;
}

inline void check_item_size(size_t size) { check_size(size, 1, "an item", "size"); }

template <class T>
T read_sized(const void* from, size_t size) {
  T value{};
  std::memcpy(&value, from, std::min(size, sizeof(T)));
  return value;
}

/// A copy of a struct that starts with its size.
template <class T>
T take(const T* given, const char* name) {
  return read_sized<T>(given, size_of(given, name));
}

/// The same, or the defaults for null.
template <class T>
T options_of(const T* options) {
  return options == nullptr ? T{} : take(options, "the options");
}

/// Fills a struct that starts with its size, and leaves that as it is.
template <class T>
void give(T* target, T value, const char* name) {
  value.struct_size = size_of(target, name);
  std::memcpy(target, &value, std::min(value.struct_size, sizeof(T)));
}

template <class T>
T take_item(const T* items, size_t item_size, size_t index) {
  check_item_size(item_size);
  return read_sized<T>(reinterpret_cast<const std::byte*>(items) + index * item_size, item_size);
}

template <class T>
std::vector<T> take_items(const T* items, size_t item_size, size_t count, const char* name) {
  array_of(items, count, name);
  std::vector<T> taken;
  for (size_t i = 0; i < count; ++i) taken.push_back(take_item(items, item_size, i));
  return taken;
}

template <class T>
void give_item(void* items, size_t item_size, size_t index, const T& value) {
  std::byte* const target = static_cast<std::byte*>(items) + index * item_size;
  const size_t known = std::min(item_size, sizeof(T));
  std::memcpy(target, &value, known);
  std::memset(target + known, 0, item_size - known);
}

}  // namespace talus::c
