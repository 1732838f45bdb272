#pragma once

#include <glm/vec3.hpp>

namespace talus {

/// Two places in the world: x, y and z in metres, or longitude, latitude and height on the globe.
struct CameraPose {
  glm::dvec3 eye{0};
  glm::dvec3 look{0};
};

}  // namespace talus
