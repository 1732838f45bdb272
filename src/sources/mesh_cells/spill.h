#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "geometry/mesh/undersides.h"
#include "sources/mesh/mesh_source.h"

namespace talus {

/// One mesh file, rewritten as chunks that can be read by place.
class Spill {
 public:
  struct Entry {
    LatticeRect bounds;
    uint64_t offset = 0;
    uint32_t vertices = 0;
    uint32_t triangles = 0;
    /// A flag for each triangle, up to the last underside.
    std::vector<bool> undersides = {};
  };

  /// Reads the file and writes `path`. The lattice is that of `frame`, whose arrays are ignored.
  Spill(const MeshSource& source, size_t file, const LatticeMesh& frame, std::filesystem::path path,
        bool finds_undersides);
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  /// Fills in Entry::undersides, if the constructor was told to find them.
  void find_undersides(const UndersideFinder::VisitFloors& floors, double steps_per_metre);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// Reads each chunk whose bounds `wanted` accepts.
  template <class Wanted, class Take>
  void visit(const Wanted& wanted, const Take& take) const {
    std::ifstream stream;
    Chunk chunk;
    for (const Entry& entry : entries_) {
      if (!wanted(entry.bounds)) continue;
      read(entry, stream, chunk);
      take(chunk, entry);
    }
  }

 private:
  /// Opens `stream` if it is not open yet.
  void read(const Entry& entry, std::ifstream& stream, Chunk& chunk) const;

  std::filesystem::path path_;
  std::vector<Entry> entries_;
  UndersideFinder finder_;
};

}  // namespace talus
