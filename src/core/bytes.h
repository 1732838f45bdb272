#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace talus {

static_assert(std::endian::native == std::endian::little, "stored values are little-endian");

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

[[nodiscard]] inline ByteView bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
[[nodiscard]] inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Appends unaligned little-endian values. Structs must have no padding, or the bytes would vary.
class ByteWriter {
 public:
  template <class T>
  void put(const T& value) {
    put_array(std::span(&value, 1));
  }
  template <std::ranges::contiguous_range R>
  void put_array(const R& values) {
    static_assert(std::is_trivially_copyable_v<std::ranges::range_value_t<R>>);
    const auto* first = reinterpret_cast<const uint8_t*>(std::ranges::data(values));
    bytes_.insert(bytes_.end(), first, first + std::span(values).size_bytes());
  }
  /// A 32-bit count, then the values.
  template <std::ranges::contiguous_range R>
  void put_counted(const R& values) {
    put(static_cast<uint32_t>(std::ranges::size(values)));
    put_array(values);
  }
  /// Overwrites a value written earlier, such as a length that was not yet known.
  template <class T>
  void put_at(size_t offset, const T& value) {
    std::memcpy(bytes_.data() + offset, &value, sizeof value);
  }
  void pad_to(size_t multiple, uint8_t with = 0) {
    bytes_.resize((bytes_.size() + multiple - 1) / multiple * multiple, with);
  }

  void reserve(size_t size) { bytes_.reserve(size); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] Bytes take() { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

/// Reads unaligned little-endian values. Every read is checked before anything is allocated, and
/// throws an Error that names `what` was being read.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes) : bytes_(bytes) {}

  /// The next `count` items of `item_size` bytes, not copied.
  [[nodiscard]] ByteView view(uint64_t count, std::string_view what, size_t item_size = 1) {
    if (count > remaining() / item_size) fail_short(count, item_size, what);
    const ByteView part = bytes_.subspan(offset_, count * item_size);
    offset_ += part.size();
    return part;
  }
  template <class T>
  [[nodiscard]] T get(std::string_view what) {
    T value;
    std::memcpy(&value, view(sizeof value, what).data(), sizeof value);
    return value;
  }
  template <class T>
  [[nodiscard]] std::vector<T> get_array(uint64_t count, std::string_view what) {
    const ByteView part = view(count, what, sizeof(T));
    std::vector<T> values(count);
    if (count > 0) std::memcpy(values.data(), part.data(), part.size());
    return values;
  }
  /// Reads what ByteWriter::put_counted wrote.
  template <class T>
  [[nodiscard]] std::vector<T> get_counted(std::string_view what) {
    return get_array<T>(get<uint32_t>(what), what);
  }

  [[nodiscard]] size_t offset() const { return offset_; }
  [[nodiscard]] size_t remaining() const { return bytes_.size() - offset_; }

 private:
  [[noreturn]] void fail_short(uint64_t count, size_t item_size, std::string_view what) const;

  ByteView bytes_;
  size_t offset_ = 0;
};

}  // namespace talus
