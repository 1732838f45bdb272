#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "vectors/figures/feature_choice.h"

/// What a recipe says about shaping the ground and building on it.
/// docs/reference/worlds.md describes each field.
namespace talus {

/// Metres along which a line's grade is smoothed, unless a rule says otherwise.
inline constexpr double usual_smoothing = 60;

/// How worked ground leads back to the ground that was there.
struct Banks {
  /// Rise over run.
  double cut_slope = 1;
  double fill_slope = 2.0 / 3;
  /// If set, the ground blends back over so many metres instead.
  std::optional<double> blend;
};

/// Levels the ground under some lines or areas.
struct ShapeRule {
  /// Which of the heights along an area's outline it is levelled at.
  enum class Level : uint8_t { median, lowest, highest };

  std::string origin;
  FeatureChoice features;
  Banks banks;
  /// Metres added to the level or the grade.
  double offset = 0;

  /// Lines: metres along which the grade is smoothed.
  double smooth = usual_smoothing;
  /// Lines: they are rivers, and fall all the way.
  bool downhill = false;
  /// Lines: those that have heights keep them.
  bool own_heights = true;

  Level level = Level::median;
  /// Areas: a level in metres, in place of one from the outline.
  std::optional<double> height;
  /// Areas: those whose outline's heights differ by more metres are left alone.
  double max_relief = std::numeric_limits<double>::infinity();
};

struct RoadRules {
  /// Its other field may hold the class.
  FeatureChoice features;
  Banks banks;
  double smooth = usual_smoothing;
  bool own_heights = true;
  /// The steepest grade by the name of a class, in place of the usual one.
  std::map<std::string, double> steepest;
};

struct WaterRules {
  FeatureChoice features;
  /// By default where the terrain's datum has it.
  std::optional<double> sea_level;
};

struct BuildingRules {
  /// Its other field may hold the height.
  FeatureChoice features;
  double storey_height = 3;
};

struct WorldRules {
  std::vector<ShapeRule> shapes;
  std::optional<RoadRules> roads;
  std::optional<WaterRules> water;
  std::optional<BuildingRules> buildings;

  [[nodiscard]] bool builds() const { return roads || water || buildings; }
  [[nodiscard]] bool empty() const { return shapes.empty() && !builds(); }

  [[nodiscard]] std::vector<const FeatureChoice*> choices() const {
    std::vector<const FeatureChoice*> all;
    if (roads) all.push_back(&roads->features);
    if (water) all.push_back(&water->features);
    if (buildings) all.push_back(&buildings->features);
    for (const ShapeRule& shape : shapes) all.push_back(&shape.features);
    return all;
  }
};

}  // namespace talus
