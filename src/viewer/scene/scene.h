#pragma once

#include <glm/mat3x3.hpp>
#include <optional>
#include <vector>

#include "talus/core/summary.h"
#include "talus/runtime/terrain.h"
#include "talus/viewer/viewer_options.h"

namespace talus::viewer {

/// An eye in the world, and where it faces: radians clockwise from north, and above the horizon.
struct Camera {
  glm::dvec3 eye{0};
  double heading = 0;
  double pitch = 0;
};

/// Some terrains in one world, with what differs between the two frames.
///
/// A "place" is as queries name it: x, y and z, or longitude, latitude and height. The "world" is
/// Cartesian: the same in the local frame, and ECEF on the globe.
class Scene {
 public:
  /// Throws an Error if there are none, or if their frames differ.
  explicit Scene(std::vector<Terrain> terrains);

  [[nodiscard]] const std::vector<Terrain>& terrains() const { return terrains_; }
  [[nodiscard]] bool on_globe() const { return terrains_[0].table().frame == Frame::globe; }
  /// Whether a terrain comes from a tile source, which may answer later.
  [[nodiscard]] bool may_wait_for_tiles() const;
  /// The scene's bounds, in the coordinates of places.
  [[nodiscard]] const Box3& bounds() const { return bounds_; }
  /// The metres east and north that one unit of a place's x and y spans, at the scene's middle.
  [[nodiscard]] glm::dvec2 unit_size() const;
  /// The middle of the scene in the world, which textures are fixed to, and metres that reach all
  /// of the scene from there.
  [[nodiscard]] glm::dvec3 anchor() const { return to_world(bounds_.centre()); }
  [[nodiscard]] double radius() const;

  [[nodiscard]] glm::dvec3 to_world(const glm::dvec3& place) const;
  [[nodiscard]] glm::dvec3 to_place(const glm::dvec3& world) const;
  /// East, north and up at a point of the world, as columns.
  [[nodiscard]] glm::dmat3 axes_at(const glm::dvec3& world) const;
  /// The camera's right, forward and up, as columns.
  [[nodiscard]] glm::dmat3 axes_of(const Camera& camera) const;
  [[nodiscard]] Camera camera_at(const CameraPose& pose) const;

  /// The highest terrain's finest height. A damaged tile has none; the streams report it.
  [[nodiscard]] std::optional<double> height(glm::dvec2 point) const;

  /// Passes on the terrains' own warnings, and says if their CRSs differ.
  void report_doubts(Summary& summary) const;

 private:
  std::vector<Terrain> terrains_;
  Box3 bounds_;
};

/// A unit vector in east, north and up.
[[nodiscard]] glm::dvec3 direction_of(double heading, double pitch);

}  // namespace talus::viewer
