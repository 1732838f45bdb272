#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/feature.h"

/// What an area's attributes say about it, in OpenStreetMap's words.
namespace talus {

enum class WaterArea : uint8_t { none, still, flowing, either };

/// Open water with a surface of its own. Pools, fountains and dry basins are not.
[[nodiscard]] WaterArea water_area(const Feature& feature);
[[nodiscard]] bool is_coastline(const Feature& feature);

enum class BuildingRole : uint8_t { none, outline, part };

/// None for what is underground, or is no longer or not yet there.
[[nodiscard]] BuildingRole building_role(const Feature& feature);

enum class RoofShape : uint8_t {
  flat,
  skillion,
  gabled,
  half_hipped,
  hipped,
  gambrel,
  mansard,
  round,
  pyramidal,
  dome
};

/// Lengths are metres above the ground.
struct BuildingTags {
  /// To the top of the roof, if it was measured.
  std::optional<double> height;
  /// To the eaves, from its storeys or its type. `height` counts over it.
  double wall_height = 0;
  /// Where it begins, if it stands on nothing or on another part.
  double min_height = 0;
  /// Nothing if neither its tags nor its type tell.
  std::optional<RoofShape> roof;
  std::optional<double> roof_height;
  /// Whether the ridge runs along the shorter side.
  bool ridge_across = false;
  /// Degrees clockwise from north, towards which the roof falls.
  std::optional<double> roof_direction;
  /// Whether its height is only what is usual.
  bool is_guess = false;
};

/// The attribute `height_from`, if it is named and set, counts over `height`.
[[nodiscard]] BuildingTags building_tags(const Feature& feature, const std::string& height_from,
                                         double storey_height);

}  // namespace talus
