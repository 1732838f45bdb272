#pragma once

#include <optional>
#include <vector>

#include "sources/stack/raster_faces.h"

namespace talus {

struct TriangleView {
  /// The lattice of every mesh that is loaded. Its arrays are ignored.
  LatticeMesh frame;
  /// As for `repair_meshes`. Only `load` and `may_have_ground` write to it.
  std::filesystem::path scratch;
  /// As in FaceRequest.
  bool keep_holes = false;
  RunOptions run = {};
};

/// A stack in the local frame as triangles. Each source keeps its own, but for those that a higher
/// one replaces. Safe to use from several threads.
class GroundTriangles {
 public:
  /// `stack` must outlive it. Reads nothing.
  GroundTriangles(const SourceStack& stack, TriangleView view);

  /// The meshes' own, and "default" for rasters and clouds.
  [[nodiscard]] const std::vector<Material>& materials() const { return materials_; }

  /// These work like the FaceCells functions of the same names.
  [[nodiscard]] double triangles_in(const Box2& box) const;
  [[nodiscard]] bool may_have_ground(const Box2& box) const;
  /// As GroundSamples::fingerprint.
  [[nodiscard]] std::string fingerprint(const Box2& box, Reach reach) const;

  /// At least the faces that meet both `box` and `kept`. Voids are counted in `counted`. Widens
  /// `reach` to what they depend on.
  [[nodiscard]] RepairedMesh load(const Box2& box, const LatticeRect& kept,
                                  const LatticeRect& counted, Reach& reach) const;

 private:
  [[nodiscard]] RepairedMesh load_meshes(size_t rank, const Box2& box, Reach& reach) const;
  [[nodiscard]] double margin_round(const Box2& box) const;

  const SourceStack& stack_;
  TriangleView view_;
  RepairedSources meshes_;
  /// By rank, with nothing for meshes.
  std::vector<std::optional<RasterFaces>> rasters_;
  /// Nothing if there is no raster.
  std::optional<GroundSamples> samples_;
  std::vector<Material> materials_;
  /// The material of rasters and clouds, and whether it is new to the meshes' numbering.
  uint16_t plain_material_ = 0;
  bool plain_material_added_ = false;
};

}  // namespace talus
