#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

#include "geometry/mesh/repair.h"
#include "sources/mesh/mesh_source.h"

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

/// One mesh file, rewritten as chunks that can be read by place.
class Spill {
 public:
  struct Entry {
    LatticeRect bounds;
    uint64_t offset = 0;
    uint32_t vertices = 0;
    uint32_t triangles = 0;
  };

  /// Reads the file and writes `path`. The lattice is that of `frame`, whose arrays are ignored.
  Spill(const MeshSource& source, size_t file, const LatticeMesh& frame,
        std::filesystem::path path);
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Opens `stream` if it is not open yet.
  void read(const Entry& entry, std::ifstream& stream, Chunk& chunk) const;

 private:
  std::filesystem::path path_;
  std::vector<Entry> entries_;
};

}  // namespace talus
