#pragma once

#include <array>
#include <vector>

#include "geometry/mesh/repair.h"

namespace talus {

/// A few thousand neighbouring faces of one file, on the lattice.
struct Chunk {
  struct Triangle {
    /// Already turned up.
    std::array<uint16_t, 3> corners;
    uint16_t material;
  };

  std::vector<glm::ivec3> vertices;
  /// For each vertex: 1 unless an earlier chunk of the batch has it too.
  std::vector<uint8_t> is_first;
  std::vector<Triangle> triangles;
  /// For each triangle, how it faced in the file.
  std::vector<Facing> facings;
};

}  // namespace talus
