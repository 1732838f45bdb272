#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sources/las/las_file.h"
#include "talus/sources/cloud_options.h"

namespace talus {

/// What becomes of a point.
enum class PointUse : uint8_t {
  /// It is a vertex of the ground.
  taken,
  /// It is one once its water has been levelled.
  water,
  /// It is one if the bare-earth filter says so.
  filtered,
  /// It shows only that the survey covers its place.
  cover,
  none,
};

/// By LAS class.
using PointUses = std::array<PointUse, 256>;

[[nodiscard]] inline bool is_noise(uint8_t classification) {
  return classification == las_class::low_noise || classification == las_class::high_noise;
}

/// As --classes takes it, or empty.
[[nodiscard]] std::string_view name_of_class(uint8_t classification);

/// For a file that has been classified, or whose classes do not matter. Throws an Error, with no
/// file name, if a class is unknown or is noise.
[[nodiscard]] PointUses uses_for(const CloudOptions& options);
/// For a file that has to be filtered.
[[nodiscard]] PointUses uses_for_filtering();

/// Whether a file with no ground among its classes is to be filtered under these options.
[[nodiscard]] inline bool wants_bare_earth(const CloudOptions& options) {
  return options.surface == CloudSurface::ground && !options.classes;
}

/// How far a file has been classified.
enum class Classified : uint8_t {
  /// Next to none of its points is ground, and few have any class that means something.
  hardly,
  /// Many have such a class, but next to none is ground.
  without_ground,
  with_ground,
};

/// Judged from some tens of thousands of points, from all through the file.
[[nodiscard]] Classified how_classified(const LasFile& file);

}  // namespace talus
