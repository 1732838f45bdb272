#pragma once

#include <functional>
#include <optional>

#include "inputs/crs/geoid.h"
#include "sources/mesh/mesh_source.h"
#include "sources/raster/raster_stack.h"
#include "talus/verify/verify_options.h"
#include "verify/inspection.h"
#include "verify/surface.h"

namespace talus::checks {

/// The sources under one square of a terrain's quadtree, in memory.
struct ReferenceSquare {
  TileKey key;
  Box2 box;
  std::optional<LoadedRasters> ground;
  /// As the files have them, with no repairs: all that meet the box and a margin around it.
  TriangleSet mesh;
};

/// What a terrain was made from, in the terrain's own coordinates.
class ReferenceSurface {
 public:
  ReferenceSurface(const Inspection& inspection, const VerifyOptions& options);

  [[nodiscard]] const std::optional<MeshSource>& meshes() const { return meshes_; }
  /// On the globe, the metres between the samples of the meshes' top surface, which count as
  /// pixels.
  [[nodiscard]] double mesh_step() const { return mesh_step_; }
  /// Whether rasters take priority over meshes in a heightfield, where both have ground.
  [[nodiscard]] bool rasters_first() const { return rasters_first_; }
  [[nodiscard]] Box2 extent() const;
  /// Roughly how many pixels and triangles lie in the box.
  [[nodiscard]] double amount_in(const Box2& box) const;

  /// Cuts the trees under `roots` into squares that fit in memory, and visits those that may have
  /// ground, on several threads. None is coarser than the level `coarsest`.
  void each_square(const Box2& root, std::span<const TileKey> roots, int coarsest, double margin,
                   const std::function<void(const ReferenceSquare&)>& visit) const;

 private:
  [[nodiscard]] double triangles_in(const Box2& box) const;
  void plan(const Box2& root, TileKey key, int coarsest, std::vector<TileKey>& keys) const;
  void visit_square(const Box2& root, TileKey key, double margin,
                    const std::function<void(const ReferenceSquare&)>& visit) const;

  const RunOptions& run_;
  std::optional<RasterStack> rasters_;
  std::optional<MeshSource> meshes_;
  std::shared_ptr<const Geoid> mesh_geoid_;
  bool rasters_first_ = false;
  double mesh_step_ = 0;
};

/// The valid pixel centres of a square, but for those that its mesh hides.
[[nodiscard]] std::vector<glm::dvec3> visible_pixels(const ReferenceSquare& square,
                                                     bool rasters_first);

}  // namespace talus::checks
