#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "talus/export/export_options.h"

/// Each engine's arithmetic: axes, sizes and the meaning of 16-bit heights.
namespace talus {

/// Metres east, north and up from the origin, in the engine's axes and units.
[[nodiscard]] glm::dvec3 to_engine_axes(ExportTarget engine, const glm::dvec3& position);

/// Heights as 16-bit codes: `lowest + code * step`.
struct HeightCoding {
  double lowest = 0;
  double step = 1;

  /// Spreads `range` over `steps` codes: 65536 in Unreal and Unity, and 65535 in Godot.
  [[nodiscard]] static HeightCoding over(glm::dvec2 range, double steps) {
    return {range.x, (range.y - range.x) / steps};
  }
  /// A coding that covers all of `range`. The step is at least `least_step`, since a finer one
  /// would claim precision that the heights lack.
  [[nodiscard]] static HeightCoding holding(glm::dvec2 range, double least_step) {
    return {range.x, std::max((range.y - range.x) / 65535, least_step)};
  }

  [[nodiscard]] uint16_t code(double height) const {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values are clamped
    const auto rounded = static_cast<int32_t>((height - lowest) * (1 / step) + 0.5);
    return static_cast<uint16_t>(std::clamp(rounded, 0, 65535));
  }
  [[nodiscard]] double height(double code) const { return lowest + code * step; }
};

[[nodiscard]] inline double unreal_z_scale(const HeightCoding& coding) {
  return coding.step * 128 * 100;
}
[[nodiscard]] inline double unreal_z_location(const HeightCoding& coding) {
  return coding.height(32768) * 100;
}

/// Unity divides a terrain's height into this many steps, however fine its RAW file is.
inline constexpr double unity_height_steps = 32766;

[[nodiscard]] inline double unity_height_step(const HeightCoding& coding) {
  return coding.step * 65536 / unity_height_steps;
}
/// The height that Unity keeps of one in a RAW file.
[[nodiscard]] inline double unity_height(const HeightCoding& coding, uint16_t code) {
  return coding.lowest + std::round(code * unity_height_steps / 65536) * unity_height_step(coding);
}

/// How many tiles cover `samples`, when each starts `advance` samples after the one before.
[[nodiscard]] glm::ivec2 tiles_covering(glm::ivec2 samples, int tile_size, int advance);

/// The size 2^n + 1, from `smallest` to 4097, that covers `samples` with little padding and few
/// tiles.
[[nodiscard]] int power_of_two_tile(glm::ivec2 samples, int smallest);
[[nodiscard]] bool is_power_of_two_tile(int size, int smallest);

/// The smallest Terrain3D region, from its default of 256, of which 32 x 32 hold `samples`.
[[nodiscard]] std::optional<int> terrain3d_region_size(glm::ivec2 samples);

[[nodiscard]] constexpr uint32_t terrain3d_control(uint32_t base, uint32_t overlay, uint32_t blend,
                                                   bool hole) {
  return (base << 27) | (overlay << 22) | (blend << 14) | (hole ? 4 : 0);
}

/// A user's name as part of a file name. Unreal takes x, y, u or v before a digit for a tile's
/// number, and some importers break at spaces.
[[nodiscard]] std::string safe_file_word(std::string_view name);

}  // namespace talus
