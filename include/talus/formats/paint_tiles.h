#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "talus/core/grid.h"

namespace talus {

inline constexpr int max_splat_layers = 16;

/// The weights of a terrain's layers on one tile of its heightfield.
///
/// Weights lie on the heightfield's own samples: row 0 is the southern one, and neighbours repeat
/// their shared row or column. At every sample they sum to 255.
struct SplatTile {
  /// Samples along each side.
  static constexpr int side = 257;

  /// One grid for each of the terrain's layers, left empty where the layer is absent from the tile.
  std::vector<Grid<uint8_t>> layers;

  [[nodiscard]] uint8_t weight(size_t layer, int x, int y) const {
    return layers[layer].empty() ? uint8_t{0} : layers[layer](x, y);
  }

  bool operator==(const SplatTile&) const = default;
};

/// What to draw for an instance that has no model. The numbers are not stored.
enum class InstanceShape : uint8_t { conifer, broadleaf, bush, rock, grass };

/// "conifer", "broadleaf" and so on.
[[nodiscard]] std::string_view to_string(InstanceShape shape);

/// One kind of scattered thing.
struct InstanceKind {
  std::string name;
  InstanceShape shape = InstanceShape::conifer;
  /// How tall it stands at scale 1, in metres.
  double height = 1;
  /// Linear red, green and blue, from 0 to 1.
  glm::dvec3 colour{0.5};
  /// The model to place, as the engine names it, if the rules gave one.
  std::string model;

  bool operator==(const InstanceKind&) const = default;
};

struct Instance {
  /// Its foot, on the finest ground, to the millimetre.
  glm::dvec3 position{0};
  /// Radians about the vertical, anticlockwise seen from above, from 0 to 2 pi.
  float turn = 0;
  /// A multiple of its kind's size, below 64.
  float scale = 1;
  /// Its position in the terrain's list of kinds.
  uint16_t kind = 0;

  bool operator==(const Instance&) const = default;
};

}  // namespace talus
