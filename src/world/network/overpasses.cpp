#include "world/network/overpasses.h"

#include <algorithm>
#include <unordered_set>

#include "world/network/crossings.h"

namespace talus {
namespace {

/// The metres between the edge of a way at one of its stations and that of another's link.
double gap_to_link(const Network& roads, uint32_t station, uint32_t own, uint32_t number) {
  const glm::dvec2 a = roads.place(roads.links()[number].from);
  const glm::dvec2 b = roads.place(roads.links()[number].to);
  const glm::dvec2 place = roads.place(station);
  const double aligned = std::abs(glm::dot(roads.heading(station, own), glm::normalize(b - a)));
  return glm::distance(place, glm::mix(a, b, nearest_along(a, b, place))) -
         roads.way_of(number).half_width() - aligned * roads.way_of(own).half_width();
}

/// The shares along two links at which they cross, unless they share a station.
std::optional<glm::dvec2> crossing_of(const Network& roads, const Network::Link& a,
                                      const Network::Link& b) {
  if (a.from == b.from || a.from == b.to || a.to == b.from || a.to == b.to) return std::nullopt;
  const auto shares =
      meeting_of(roads.place(a.from), roads.place(a.to), roads.place(b.from), roads.place(b.to));
  const bool cross =
      shares && std::max(std::abs(shares->x - 0.5), std::abs(shares->y - 0.5)) <= 0.5 + 1e-6;
  return cross ? shares : std::nullopt;
}

/// Lines with heights of their own need no tag to pass over each other.
void bridge_own_crossings(Network& roads) {
  const auto height = [&](const Network::Link& link, double share) {
    return std::lerp(roads.own_heights[link.from], roads.own_heights[link.to], share);
  };
  for (uint32_t own = 0; own < roads.links().size(); ++own) {
    const Network::Link& upper = roads.links()[own];
    if (std::isnan(height(upper, 0.5)) || !roads.way_of(own).is_built) continue;
    const glm::dvec2 a = roads.place(upper.from);
    const glm::dvec2 b = roads.place(upper.to);
    for (const uint32_t number : roads.links_near({glm::min(a, b), glm::max(a, b)})) {
      const Network::Link& lower = roads.links()[number];
      const auto shares = crossing_of(roads, upper, lower);
      if (shares && roads.way_of(own).is_open() && roads.way_of(number).is_open() &&
          height(upper, shares->x) - height(lower, shares->y) > most_step_at_crossing)
        roads.make_span(own, SpanKind::bridge, 1);
    }
  }
}

}  // namespace

bool can_climb_between(const Network& roads, uint32_t upper, uint32_t lower) {
  const Way& a = roads.way_of(upper);
  const Way& b = roads.way_of(lower);
  // The junction is level, and the grade has to begin and to end.
  constexpr double level_length = 25;
  const double needed = overpass_height(b) / std::max(a.steepest, b.steepest) + level_length;
  return a.stage != b.stage || !roads.is_within(roads.links()[upper].from,
                                                roads.links()[lower].from, std::min(needed, 100.0));
}

std::vector<Overpass> find_overpasses(const Network& roads) {
  std::vector<Overpass> found;
  for (uint32_t own = 0; own < roads.links().size(); ++own) {
    const Network::Link& span = roads.links()[own];
    if (roads.way_of(span).is_open()) continue;
    const glm::dvec2 a = roads.place(span.from);
    const glm::dvec2 b = roads.place(span.to);
    for (const uint32_t number : roads.links_near({glm::min(a, b), glm::max(a, b)})) {
      const Network::Link& other = roads.links()[number];
      const bool is_above = storey_of(roads.way_of(span)) > storey_of(roads.way_of(other));
      // Two spans meet from both sides, and count once.
      if (!is_above && !roads.way_of(other).is_open()) continue;
      const auto shares = crossing_of(roads, span, other);
      if (!shares || !can_climb_between(roads, is_above ? own : number, is_above ? number : own))
        continue;
      const glm::dvec2 place = glm::mix(a, b, shares->x);
      found.push_back(is_above ? Overpass{place, {own, number}, *shares}
                               : Overpass{place, {number, own}, {shares->y, shares->x}});
    }
  }
  return found;
}

void lengthen_short_spans(Network& roads) {
  constexpr double reach = 45;
  // Room for the shoulders of both, and for a wall between them.
  constexpr double least_gap = 5;
  bridge_own_crossings(roads);
  for (const Overpass& overpass : find_overpasses(roads)) {
    const size_t side = roads.way_of(overpass.links[0]).is_open() ? 1 : 0;
    const uint32_t span = overpass.links.at(side);
    const Network::Link crossed = roads.links()[overpass.links.at(1 - side)];
    if (roads.way_of(span).stage != SolveStage::roads ||
        roads.way_of(crossed).stage != SolveStage::roads || !roads.way_of(crossed).is_open() ||
        !roads.way_of(span).is_built)
      continue;
    std::unordered_set<uint32_t> other_road;
    for (const auto& [station, along] : roads.walk({&crossed.from, 1}, reach))
      other_road.insert(roads.links_at(station).begin(), roads.links_at(station).end());
    const SpanKind kind = roads.way_of(span).tags.span;
    const auto is_span = [&](uint32_t link) { return roads.way_of(link).tags.span == kind; };

    // From the crossing outwards, so that each link that is taken in leads to the next.
    for (const auto& [station, along] : roads.walk({&roads.links()[span].from, 1}, reach)) {
      if (std::ranges::none_of(roads.links_at(station), is_span)) continue;
      for (const uint32_t own : roads.links_at(station)) {
        const auto is_too_near = [&, at = station](uint32_t link) {
          return roads.way_of(link).is_open() && roads.way_of(link).stage == SolveStage::roads &&
                 gap_to_link(roads, at, own, link) < least_gap;
        };
        if (roads.way_of(own).is_open() && roads.way_of(own).stage == SolveStage::roads &&
            !other_road.contains(own) && std::ranges::any_of(other_road, is_too_near))
          roads.make_span(own, kind, roads.way_of(span).tags.layer);
      }
    }
  }
}

}  // namespace talus
