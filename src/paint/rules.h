#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "talus/formats/paint_tiles.h"
#include "talus/formats/terrain_table.h"
#include "vectors/figures/feature_choice.h"

/// What a rules file says, checked but with no data read yet. docs/reference/paint-rules.md
/// describes each field.
namespace talus::painting {

/// The values of some measure of the ground that a rule applies to.
struct Range {
  double above = -std::numeric_limits<double>::infinity();
  double below = std::numeric_limits<double>::infinity();
  /// The width of the transition around each limit, in the measure's unit.
  double fade = 0;
  /// How far noise moves the limits, in that unit, and the size of its features in metres.
  double noise = 0;
  double noise_size = 100;
  /// Metres to either side over which the measure is taken. Zero is one sample.
  double radius = 0;
  /// Heights count from the terrain's lowest point.
  bool from_lowest = false;
};

struct Aspect {
  /// Degrees clockwise from north.
  double facing = 0;
  /// Of the angle from `facing`.
  Range range;
};

struct NoisePatches {
  double size = 100;
  double cover = 0.5;
  /// From 0 for sharp edges to 1 for a gradual change.
  double fade = 0.3;
  uint64_t seed = 0;
};

struct CoverChoice {
  DataSource source;
  std::vector<int> classes;
};

struct MaterialChoice {
  std::string origin;
  /// Patterns with * and ?.
  std::vector<std::string> names;
};

/// Where a rule applies: its strength is the product of all that are given.
struct Conditions {
  std::optional<Range> height;
  std::optional<Range> slope;
  std::optional<Range> curvature;
  std::optional<Aspect> aspect;
  std::optional<NoisePatches> patches;
  std::optional<CoverChoice> cover;
  std::optional<MaterialChoice> material;
  /// Areas and lines, of which any one is enough.
  std::vector<FeatureChoice> features;
};

struct BlendImage {
  static constexpr int unused = -1;

  DataSource source;
  /// The layers for red, green, blue, alpha and black.
  std::array<int, 5> layers{unused, unused, unused, unused, unused};
};

struct PaintRule {
  std::string origin;
  /// A built-in rule may match nothing without a warning.
  bool built_in = false;
  /// The layer to paint, unless `blend` names several.
  int layer = 0;
  std::optional<BlendImage> blend;
  double opacity = 1;
  Conditions conditions;
};

inline constexpr double most_instance_scale = 63;

struct ScatterRule {
  struct Share {
    uint16_t kind = 0;
    double share = 1;
  };

  std::string origin;
  bool built_in = false;
  uint64_t seed = 0;
  std::vector<Share> kinds;
  /// For each hectare, where the rule applies fully.
  double density = 0;
  /// In place of a density: one stands at each of these. A point's width is its height.
  std::optional<FeatureChoice> points;
  /// Their summed weight scales the density. Empty is everywhere.
  std::vector<int> layers;
  Conditions conditions;
  std::vector<FeatureChoice> avoid;
  glm::dvec2 scale{0.8, 1.2};
  /// Degrees anticlockwise.
  glm::dvec2 turn{0, 360};
};

struct Rules {
  uint64_t seed = 0;
  /// Beyond about this many instances, every density is halved until they fit.
  double instance_limit = 5e6;
  /// The first lies under everything.
  std::vector<Material> layers;
  std::vector<InstanceKind> kinds;
  /// Later ones cover earlier ones.
  std::vector<PaintRule> paint;
  std::vector<ScatterRule> scatter;
  /// A hash of the rules. It changes whenever the same data could give different tiles.
  uint64_t fingerprint = 0;
};

}  // namespace talus::painting
