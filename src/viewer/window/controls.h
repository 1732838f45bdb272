#pragma once

#include <array>
#include <functional>

#include "viewer/scene/scene.h"
#include "viewer/window/window.h"

namespace talus::viewer {

enum class Travel : uint8_t { fly, orbit, walk };
inline constexpr std::array travel_names{"fly", "orbit", "walk"};

/// Moves a camera by keys and mouse.
class Controls {
 public:
  /// The height of the ground as drawn, under a place.
  using GroundHeight = std::function<std::optional<double>(glm::dvec2)>;
  /// Metres above the ground, walking.
  static constexpr double eye_height = 1.7;

  Controls(const Scene& scene, GroundHeight ground) : scene_(scene), ground_(std::move(ground)) {}

  [[nodiscard]] Travel travel() const { return travel_; }
  /// An orbit turns about the ground in the middle of the picture. A walk that would start off the
  /// ground starts there too.
  void set_travel(Travel travel, Camera& camera);
  void move(Camera& camera, const Input& input, double seconds);

 private:
  [[nodiscard]] glm::dvec3 point_ahead(const Camera& camera) const;
  [[nodiscard]] glm::dvec3 wished_step(const Camera& camera, const Input& input) const;
  void fly(Camera& camera, const glm::dvec3& step) const;
  void walk(Camera& camera, const glm::dvec3& step) const;

  const Scene& scene_;
  GroundHeight ground_;
  Travel travel_ = Travel::fly;
  /// Multiplies the speed. The wheel changes it.
  double pace_ = 1;
  glm::dvec3 pivot_{0};
  double pivot_distance_ = 1;
};

}  // namespace talus::viewer
