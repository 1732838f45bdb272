#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/bytes.h"

namespace talus {

/// An open file, which may be in a zip, gzipped or at a URL.
class LasInput {
 public:
  /// Throws an Error that says why, if it cannot be opened.
  explicit LasInput(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// A gzipped file is unpacked to find this.
  [[nodiscard]] uint64_t size();
  /// Throws an Error unless all of the bytes can be had.
  void read(uint64_t offset, std::span<uint8_t> bytes);
  [[nodiscard]] Bytes read(uint64_t offset, uint64_t count);

 private:
  std::string path_;
  std::shared_ptr<void> file_;
};

/// `what` completes "FILE: ", without a full stop.
[[noreturn]] void fail_damaged_las(const std::string& path, std::string_view what);

/// The value at a place that is known to lie within `bytes`.
template <class T>
[[nodiscard]] T las_field(const uint8_t* bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes + offset, sizeof value);
  return value;
}

template <class T>
void set_las_field(uint8_t* bytes, size_t offset, T value) {
  std::memcpy(bytes + offset, &value, sizeof value);
}

}  // namespace talus
