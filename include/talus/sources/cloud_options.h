#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace talus {

/// Which surface of a point cloud is taken.
enum class CloudSurface : uint8_t {
  /// Its ground and water. A cloud with no classes is filtered to bare earth first.
  ground,
  /// Its highest points, with roofs and trees.
  top,
};

/// Which of a point cloud's points are ground, and how the gaps between them are closed.
struct CloudOptions {
  CloudSurface surface = CloudSurface::ground;
  /// LAS classes to take in place of those that `surface` implies, as numbers or as names such as
  /// "ground", "water", "building" and "bridge".
  std::optional<std::vector<std::string>> classes;
  /// The widest gap inside the data that is bridged, in metres.
  double widest_gap = 500;
};

}  // namespace talus
