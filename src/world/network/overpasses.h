#pragma once

#include "world/network/network.h"

namespace talus {

/// Where one way passes over another.
struct Overpass {
  glm::dvec2 place;
  /// The upper link and the lower, and the share of the way along each.
  std::array<uint32_t, 2> links;
  glm::dvec2 shares;
};

/// Sorts ways from the lowest to the highest.
[[nodiscard]] inline std::pair<int, int> storey_of(const Way& way) {
  return {way.tags.span == SpanKind::tunnel ? -1 : way.is_open() ? 0 : 1, way.tags.layer};
}

/// The height from a way's surface to that of one which passes over it.
[[nodiscard]] inline double overpass_height(const Way& lower) {
  // The last term allows for the grade of both across each other's width.
  return lower.headroom() + deck_thickness + 0.2;
}

/// False for two links that are joined too near by for one to pass over the other.
[[nodiscard]] bool can_climb_between(const Network& roads, uint32_t upper, uint32_t lower);

/// Only those that can be climbed.
[[nodiscard]] std::vector<Overpass> find_overpasses(const Network& roads);

/// Maps draw a short bridge or tunnel from kerb to kerb of a narrower road than the one built.
/// Where its approach would then lie on the road that it crosses, it is made longer, if it is
/// built: a line that is only draped keeps the spans that its tags give it.
void lengthen_short_spans(Network& roads);

}  // namespace talus
