#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <unordered_map>

namespace talus {

[[nodiscard]] inline uint64_t key_of_cell(glm::ivec2 cell) {
  return uint64_t{static_cast<uint32_t>(cell.y)} << 32 | static_cast<uint32_t>(cell.x);
}

/// A value for every cell of an endless grid, which starts as zero. Memory follows the cells that
/// are used, and references stay valid.
template <class Value>
class CellValues {
 public:
  [[nodiscard]] Value& operator[](glm::ivec2 cell) {
    if (const glm::ivec2 place = cell >> shift; last_ == nullptr || place != last_place_) {
      last_ = &patches_[key_of_cell(place)];
      last_place_ = place;
    }
    return (*last_)[(cell.y & mask) << shift | (cell.x & mask)];
  }

 private:
  static constexpr int shift = 4;
  static constexpr int mask = (1 << shift) - 1;
  using Patch = std::array<Value, size_t{1} << (2 * shift)>;

  std::unordered_map<uint64_t, Patch> patches_;
  Patch* last_ = nullptr;
  glm::ivec2 last_place_{0};
};

}  // namespace talus
