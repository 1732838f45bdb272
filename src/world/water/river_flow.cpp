#include "world/water/river_flow.h"

#include <algorithm>

#include "geometry/survey/linked_sets.h"

namespace talus {
namespace {

/// Metres by which the ground must disagree before it counts over the way a river is drawn.
constexpr double trust_in_drawing = 2;
/// A branch that would have to climb more metres than this to its outlet is an outlet itself.
constexpr double most_climb = 10;

/// The links from an end up to the next confluence, or to the other end.
std::vector<uint32_t> branch_from(const Network& rivers, uint32_t end, uint32_t& last) {
  std::vector<uint32_t> links{rivers.links_at(end)[0]};
  for (last = rivers.links()[links[0]].beyond(end); rivers.links_at(last).size() == 2;
       last = rivers.links()[links.back()].beyond(last)) {
    const std::span<const uint32_t> arms = rivers.links_at(last);
    links.push_back(arms[0] == links.back() ? arms[1] : arms[0]);
  }
  return links;
}

/// The ground at a station, or else at the nearest one that has any.
double ground_near(const Network& rivers, std::span<const double> ground, uint32_t station) {
  if (!std::isnan(ground[station])) return ground[station];
  for (const auto& [other, along] : rivers.walk({&station, 1}, 500)) {
    if (!std::isnan(ground[other])) return ground[other];
  }
  return INFINITY;
}

}  // namespace

std::vector<bool> runs_backwards(const Network& rivers, std::span<const double> ground) {
  LinkedSets systems(rivers.station_count());
  for (const Network::Link& link : rivers.links()) systems.join(link.from, link.to);
  std::vector<uint32_t> ends;
  // By system: whether its outlet is no end, as in a ring, then its height and its station.
  std::map<uint32_t, std::tuple<bool, double, uint32_t>> lowest;
  for (uint32_t station = 0; station < rivers.station_count(); ++station) {
    const std::span<const uint32_t> arms = rivers.links_at(station);
    const bool is_end = arms.size() == 1;
    if (is_end) ends.push_back(station);
    if (!is_end && std::isnan(ground[station])) continue;
    const bool is_mouth = is_end && rivers.links()[arms[0]].to == station;
    const std::tuple own(
        !is_end, ground_near(rivers, ground, station) - (is_mouth ? trust_in_drawing : 0), station);
    auto& known = lowest.try_emplace(systems.set_of(station), own).first->second;
    known = std::min(known, own);
  }

  std::vector<uint32_t> outlets;
  for (const auto& [system, outlet] : lowest) outlets.push_back(std::get<2>(outlet));
  std::vector<double> upstream(rivers.station_count());
  for (const auto& [station, along] : rivers.walk(outlets, INFINITY)) upstream[station] = along;
  std::vector<bool> backwards;
  for (const Network::Link& link : rivers.links())
    backwards.push_back(upstream[link.from] < upstream[link.to]);

  for (const uint32_t end : ends) {
    uint32_t last = 0;
    const std::vector<uint32_t> branch = branch_from(rivers, end, last);
    if (upstream[end] == 0 || !(ground[last] - ground[end] > most_climb)) continue;
    for (const uint32_t link : branch) backwards[link].flip();
  }
  return backwards;
}

}  // namespace talus
