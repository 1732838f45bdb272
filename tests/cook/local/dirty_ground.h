#pragma once

#include "cook/local/surfaces.h"
#include "support/fixtures.h"

namespace talus::testing {

/// Random ground, and files of it with every fault that the cook repairs.
///
/// It is flat, rolling or rough; on a regular grid that may coincide with the tiles', or not; and
/// it has holes, materials, and perhaps a vertical step and a bridge.
struct DirtyGround {
  DirtyGround(uint32_t seed, const TempFolder& folder);

  Triangles clean;
  /// The middle of each missing quad.
  std::vector<glm::dvec3> holes;
  std::vector<std::string> files;
  CookOptions options;
};

}  // namespace talus::testing
