#include "export/engines/conventions.h"

#include <bit>
#include <glm/common.hpp>

#include "core/text.h"

namespace talus {

glm::dvec3 to_engine_axes(ExportTarget engine, const glm::dvec3& position) {
  // Subtracting from zero never gives a negative zero.
  const double south = 0.0 - position.y;
  if (engine == ExportTarget::unreal) return glm::dvec3(position.x, south, position.z) * 100.0;
  return {position.x, position.z, engine == ExportTarget::unity ? position.y : south};
}

glm::ivec2 tiles_covering(glm::ivec2 samples, int tile_size, int advance) {
  return (glm::max(samples - tile_size, 0) + advance - 1) / advance + 1;
}

int power_of_two_tile(glm::ivec2 samples, int smallest) {
  // The cost of one more tile, in samples of padding.
  constexpr double tile_cost = 1 << 17;
  int best = 0;
  double least = 0;
  for (int size = smallest; size <= 4097; size = 2 * size - 1) {
    const glm::dvec2 tiles = tiles_covering(samples, size, size - 1);
    const double cost = tiles.x * tiles.y * (size * size + tile_cost);
    if (best != 0 && cost >= least) continue;
    best = size;
    least = cost;
  }
  return best;
}

bool is_power_of_two_tile(int size, int smallest) {
  return size >= smallest && size <= 4097 && std::has_single_bit(static_cast<unsigned>(size - 1));
}

std::optional<int> terrain3d_region_size(glm::ivec2 samples) {
  for (int size = 256; size <= 2048; size *= 2) {
    if (std::max(samples.x, samples.y) <= 32 * size) return size;
  }
  return std::nullopt;
}

std::string safe_file_word(std::string_view name) {
  std::string word;
  for (const char c : lower_case(name.substr(0, 64))) {
    const bool is_digit = c >= '0' && c <= '9';
    if (is_digit && !word.empty() &&
        std::string_view("xyuv").find(word.back()) != std::string::npos) {
      word += '_';
    }
    word += is_digit || (c >= 'a' && c <= 'z') ? c : '_';
  }
  return word.empty() ? "_" : word;
}

}  // namespace talus
