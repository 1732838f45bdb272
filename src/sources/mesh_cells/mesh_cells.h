#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "geometry/mesh/lattice_mesh.h"
#include "sources/mesh/mesh_source.h"

namespace talus {

struct MeshCellOptions {
  /// An existing folder for temporary files: about 30 bytes for each vertex read.
  std::filesystem::path scratch;
  /// Positions are rounded to this many steps a metre.
  double steps_per_metre = 1000;
  /// MeshOptions::weld.
  double weld = 0.001;
  /// Starts the names of its temporary files.
  std::string name = {};
};

/// The ground under one box.
struct RepairedMesh {
  /// Every face that meets the box, whole: welded, turned up, without repeats or T-junctions.
  /// Walls and overlapping surfaces are all kept; the highest is the ground. Each face, and the
  /// normals at its corners, are the same whichever box it was loaded with.
  LatticeMesh mesh;
  /// The repairs inside the box, by their key in the run's Summary. Its north and east sides are
  /// left out, so the counts of boxes that tile the ground add up.
  std::map<std::string, int64_t> counts;
};

/// A mesh source, repaired and handed out box by box. A file is read when a box first needs it, and
/// kept on disk in small pieces, so memory follows the box and not the input.
///
/// Safe to use from several threads: call `load` from the cells' own tasks.
class MeshCells {
 public:
  /// About the most memory that `load` takes for each triangle in the box.
  static constexpr uint64_t bytes_per_triangle = 150;

  /// `source` must be in metres, not degrees. Reads nothing.
  MeshCells(MeshSource source, MeshCellOptions options);

  [[nodiscard]] const MeshSource& source() const;

  /// Roughly how many triangles lie in the box, from the files' bounds. Zero only if none does.
  [[nodiscard]] double triangles_in(const Box2& box) const;
  /// A closer answer than `triangles_in(box) > 0`, for which it reads the files there.
  [[nodiscard]] bool may_have_ground(const Box2& box) const;
  /// The box, grown to hold the faces that meet it. Reads nothing.
  [[nodiscard]] Box2 reach(const Box2& box) const;
  /// Text that changes when anything that `load(box)` would give does. Reads nothing.
  [[nodiscard]] std::string fingerprint(const Box2& box) const;

  /// Ignores MeshSource::area. Throws an Error if a file cannot be read or the disk is full.
  [[nodiscard]] RepairedMesh load(const Box2& box) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace talus
