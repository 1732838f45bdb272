#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "vectors/tags/way_tags.h"
#include "world/world_rules.h"

namespace talus {

/// Heights are solved in this order, so a later stage follows the earlier ones and never pulls
/// them. The last is solved on the finished ground.
enum class SolveStage : uint8_t { roads, shaped_paths, other_paths };

/// One mapped line of a road, railway, path or river.
struct Way {
  /// Never null. A line of no class has one with no name and no limits.
  const WayClass* kind = nullptr;
  WayTags tags;
  double steepest = 0;
  /// Metres along which its grade is smoothed.
  double smooth = 0;
  SolveStage stage = SolveStage::roads;
  /// Whether [roads] or [water] took it, so that it gets a mesh.
  bool is_built = false;
  /// The shape rules that took it, each with the width that it gives.
  std::vector<std::pair<const ShapeRule*, double>> shaped_by;
  /// NaN where it has no height of its own.
  std::vector<glm::dvec3> points;

  std::string layer;
  int64_t id = 0;
  std::vector<Attribute> attributes;

  [[nodiscard]] double half_width() const { return tags.width / 2; }
  [[nodiscard]] bool is_open() const { return tags.span == SpanKind::none; }
  /// The clear height that it needs under a bridge or in a tunnel.
  [[nodiscard]] double headroom() const {
    return kind->traffic == Traffic::rail ? 6 : kind->traffic == Traffic::foot ? 2.7 : 5;
  }
};

/// Metres from a road's surface to the underside of its deck, and to the ground that it lies on.
inline constexpr double deck_thickness = 0.9;
inline constexpr double road_bed = 0.08;
/// Metres from a road's edge to a tunnel's wall or to the edge of a deck.
inline constexpr double verge_width = 0.75;

}  // namespace talus
