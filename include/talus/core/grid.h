#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace talus {

/// A rectangle of values, row by row. On the ground, x runs east and row 0 is the southern one.
template <class T>
class Grid {
 public:
  Grid() = default;
  Grid(int width, int height, T value = {})
      : width_(width),
        height_(height),
        values_(static_cast<size_t>(width) * static_cast<size_t>(height), value) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  [[nodiscard]] T& operator()(int x, int y) { return values_[start_of(y) + x]; }
  [[nodiscard]] const T& operator()(int x, int y) const { return values_[start_of(y) + x]; }

  [[nodiscard]] std::span<T> row(int y) { return values().subspan(start_of(y), width_); }
  [[nodiscard]] std::span<const T> row(int y) const {
    return values().subspan(start_of(y), width_);
  }
  [[nodiscard]] std::span<T> values() { return values_; }
  [[nodiscard]] std::span<const T> values() const { return values_; }

  bool operator==(const Grid&) const = default;

 private:
  [[nodiscard]] size_t start_of(int y) const { return static_cast<size_t>(y) * width_; }

  int width_ = 0;
  int height_ = 0;
  std::vector<T> values_;
};

}  // namespace talus
