#pragma once

#include <string>

#include "geometry/mesh/lattice_mesh.h"
#include "inputs/crs/crs.h"
#include "sources/raster/mosaic.h"

namespace talus {

/// A mosaic as triangles between its pixel centres, with a hole the size of each void pixel.
/// Safe to use from several threads.
class RasterFaces {
 public:
  /// `crs` is the one of all positions and boxes.
  RasterFaces(Mosaic mosaic, const std::string& crs);

  /// The bounds of the pixel centres.
  [[nodiscard]] const Box2& extent() const { return extent_; }
  /// The shorter and the longer side of a pixel, in metres.
  [[nodiscard]] double shortest_side() const;
  [[nodiscard]] double longest_side() const;
  /// At most how many triangles lie in the box. Reads nothing.
  [[nodiscard]] double triangles_in(const Box2& box) const;
  /// Text that changes when what `load(box)` would give does.
  [[nodiscard]] std::string fingerprint(const Box2& box) const;

  /// Fills `mesh`, whose lattice is set, with at least the faces that meet `box`. Returns how many
  /// void pixels have their centres in `counted`.
  int64_t load(const Box2& box, const LatticeRect& counted, uint16_t material,
               LatticeMesh& mesh) const;

  /// Adds what reading has found out about the files.
  void report(Summary& summary) const;

 private:
  /// A pixel's centre in the mosaic's own CRS. The result is exactly the same when files are added
  /// to the mosaic or removed from it.
  [[nodiscard]] glm::dvec2 centre_of(glm::dvec2 pixel) const;
  [[nodiscard]] Window window_of(const Box2& box) const;

  Mosaic mosaic_;
  Reprojection to_terrain_;
  Reprojection to_raster_;
  bool geographic_;
  Box2 extent_;
};

}  // namespace talus
