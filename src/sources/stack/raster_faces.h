#pragma once

#include <string>

#include "geometry/mesh/lattice_mesh.h"
#include "sources/stack/ground_samples.h"

namespace talus {

/// What RasterFaces::load is to make.
struct FaceRequest {
  const GroundSamples& ground;
  uint16_t material = 0;
  /// Leaves a hole the size of each void pixel, even where no other source has ground.
  bool keep_holes = false;
  /// Void pixels are counted if their centres lie in it.
  LatticeRect counted;
};

/// One raster of a stack as triangles between its pixel centres. Where it meets a source over it,
/// they are made smaller, and follow the join. Safe to use from several threads.
class RasterFaces {
 public:
  /// The stack must be in the local frame, and must outlive this object.
  RasterFaces(const SourceStack& stack, size_t rank, const PlacedMosaic& placed);

  /// The bounds of the pixel centres.
  [[nodiscard]] const Box2& extent() const { return extent_; }
  [[nodiscard]] const Mosaic& mosaic() const { return placed_->mosaic(); }
  /// Whether every pixel centre is a point of a lattice with so many steps a metre.
  [[nodiscard]] bool lies_on_lattice(double steps_per_metre) const;
  /// At most how many triangles lie in the box, joins aside. Reads nothing.
  [[nodiscard]] double triangles_in(const Box2& box) const;

  /// Fills `mesh`, whose lattice is set, with at least the faces that meet `box`. Returns the count
  /// of void pixels.
  int64_t load(const Box2& box, const FaceRequest& request, LatticeMesh& mesh, Reach& reach) const;

 private:
  /// A pixel's centre in the mosaic's own CRS. The result is exactly the same when files are added
  /// to the mosaic or removed from it.
  [[nodiscard]] glm::dvec2 centre_of(glm::dvec2 pixel) const;
  [[nodiscard]] Window window_of(const Box2& box) const;
  [[nodiscard]] Grid<uint8_t> pixels_of_files(const Window& window) const;
  /// Fills voids, and moves the pixels that are joined to another source or blended with one.
  void take_from_ground(const LoadedGround& ground, const Window& window,
                        const Grid<glm::dvec2>& centres, bool keep_holes,
                        Grid<float>& heights) const;
  void follow_joins(const LoadedGround& ground, LatticeMesh& mesh) const;

  const SourceStack* stack_;
  size_t rank_;
  const PlacedMosaic* placed_;
  Reprojection to_terrain_;
  Reprojection to_raster_;
  bool geographic_;
  Box2 extent_;
};

}  // namespace talus
