#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "sources/mesh/mesh_source.h"
#include "sources/mesh_cells/face_cells.h"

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
  /// Keeps a temporary folder in being.
  std::shared_ptr<const void> scratch_owner = nullptr;
  /// Marks them in each Face. Those who only want the top need not pay for that.
  bool keeps_undersides = false;
};

[[nodiscard]] FaceMeasures measures_of(const MeshSource& source);

/// A mesh source, repaired. A file is read when a box first needs it, and kept on disk in small
/// pieces.
class MeshCells final : public FaceCells {
 public:
  /// `source` must be in metres, not degrees. Reads nothing.
  MeshCells(MeshSource source, MeshCellOptions options);

  [[nodiscard]] const MeshSource& source() const;

  [[nodiscard]] const FaceMeasures& measures() const override;
  [[nodiscard]] double triangles_in(const Box2& box) const override;
  [[nodiscard]] bool may_have_ground(const Box2& box) const override;
  [[nodiscard]] Box2 reach(const Box2& box) const override;
  /// Every box has Reach::own.
  [[nodiscard]] std::string fingerprint(const Box2& box, Reach reach) const override;
  /// Ignores MeshSource::area.
  [[nodiscard]] RepairedMesh load(const Box2& box) const override { return load(box, box); }
  [[nodiscard]] PlainTriangles load_plain(const Box2& box, const Box2& counted) const override {
    return plain_triangles(load(box, counted));
  }

 private:
  [[nodiscard]] RepairedMesh load(const Box2& box, const Box2& counted) const;

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace talus
