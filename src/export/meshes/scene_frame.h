#pragma once

#include <glm/mat3x3.hpp>
#include <memory>
#include <span>
#include <string>

#include "inputs/crs/crs.h"
#include "inputs/crs/geoid.h"
#include "store/tile_store.h"
#include "talus/core/summary.h"

namespace talus {

/// The Cartesian metres that a terrain is exported in: x east, y north and z up at its origin.
class SceneFrame {
 public:
  /// A local terrain's own coordinates, less `origin`.
  explicit SceneFrame(const glm::dvec3& origin) : origin_(origin) {}
  /// The frame that touches the ellipsoid under the middle of a terrain, which must be on the globe
  /// or have a CRS. `geoid` is as in SourceOptions; what is made of the heights goes to `summary`.
  SceneFrame(const TileStore& store, const std::string& geoid, Summary& summary);

  [[nodiscard]] bool on_globe() const { return to_degrees_ != nullptr; }
  /// In ECEF if the frame is on the globe.
  [[nodiscard]] const glm::dvec3& origin() const { return origin_; }
  [[nodiscard]] const glm::dmat3& axes() const { return axes_; }

  /// Turns the terrain's coordinates into longitude, latitude and ellipsoidal height. The frame
  /// must be on the globe.
  void to_globe(std::span<glm::dvec3> positions) const;
  /// Moves positions from the terrain's coordinates into this frame, each one exactly.
  void move(std::span<glm::dvec3> positions) const;
  /// The rotation that takes the terrain's normals near `position` into this frame. It mirrors them
  /// too if the terrain's axes are left-handed, as Krovak's are.
  [[nodiscard]] glm::mat3 turn(const glm::dvec3& position) const;

 private:
  std::string terrain_;
  glm::dvec3 origin_{0};
  glm::dmat3 axes_{1};
  bool normals_in_ecef_ = false;
  std::shared_ptr<const Reprojection> to_degrees_;
  std::shared_ptr<const Geoid> geoid_;
};

}  // namespace talus
