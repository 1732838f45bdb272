#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <vector>

#include "talus/formats/terrain_table.h"

namespace talus::viewer {

/// The generated textures, in the order of the recipes in shaders/make_ground.glsl.
enum class Pattern : uint8_t {
  plain,
  grass,
  canopy,
  rock,
  gravel,
  drifts,
  soil,
  stubble,
  bricks,
  asphalt
};

/// How one layer or material is drawn.
struct MaterialLook {
  Pattern pattern = Pattern::plain;
  /// Linear. It multiplies the pattern.
  glm::vec3 colour{0.3F};
  /// Metres for each repeat.
  double repeat = 4;
  /// The strength of its detail normals.
  float bump = 0.2F;
  /// Natural ground varies over the land, and has detail at every scale.
  bool natural = false;
  bool water = false;
  /// An image to use in place of the pattern and the colour.
  std::string texture;
};

/// A painted layer keeps its colour, and its name chooses the pattern.
[[nodiscard]] std::vector<MaterialLook> looks_of_layers(std::span<const Material> layers);
/// A mesh's colours are often only a legend, so a name that is known chooses the colour too.
[[nodiscard]] std::vector<MaterialLook> looks_of_materials(std::span<const Material> materials);
/// Grass, forest, gravel, rock, snow and water, for blend_by_shape in shaders/ground.glsl.
[[nodiscard]] std::vector<MaterialLook> looks_by_shape();
/// Foliage, grass, sand and rock.
[[nodiscard]] std::vector<MaterialLook> looks_of_blend_map();

}  // namespace talus::viewer
