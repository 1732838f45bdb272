#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <vector>

#include "talus/formats/paint_tiles.h"

namespace talus::viewer {

/// The pictures of shaders/make_foliage.glsl.
enum class PlantPart : uint8_t { needles, leaves, blades, bark, stone };
inline constexpr int plant_parts = 5;
inline constexpr int instance_shapes = static_cast<int>(InstanceShape::grass) + 1;

struct PlantVertex {
  glm::vec3 position;
  /// The normal of the whole crown, not of the card, and how much light gets in to here.
  glm::vec4 normal_shade;
  glm::vec3 uv_part;
};

/// A model of height 1 that stands on the origin, as quads of four corners in turn.
[[nodiscard]] std::vector<PlantVertex> make_plant_model(InstanceShape shape);

}  // namespace talus::viewer
