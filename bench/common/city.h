#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/vec3.hpp>
#include <vector>

/// A generated city's ground, with the size and the faults of Ghent's: 211 files over 200 square
/// kilometres, and 12 million vertices about 4 m apart and 0.2 m above or below their neighbours.
/// `fraction` is the share of the files, taken from the middle outwards.
namespace talus::bench {

/// The south-west corner of the middle file.
inline constexpr glm::dvec3 city_origin{104000, 193000, 0};

/// A folder of binary PLY files, written once under the system's temporary folder. Each is 64
/// unwelded meshes with flipped and repeated faces, a hole, and hairline gaps to its neighbours.
[[nodiscard]] std::filesystem::path city_folder(double fraction);

struct CleanCity {
  /// Relative to `city_origin`.
  std::vector<glm::vec3> positions;
  std::vector<uint32_t> indices;
};

/// The same ground, welded and without faults.
[[nodiscard]] CleanCity clean_city(double fraction);

}  // namespace talus::bench
