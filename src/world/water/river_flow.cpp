#include "world/water/river_flow.h"

#include <algorithm>
#include <map>
#include <queue>

#include "geometry/survey/linked_sets.h"

namespace talus {
namespace {

/// Metres by which the ground must disagree before it counts over the way a river is drawn.
constexpr double trust_in_drawing = 2;

/// Links that are drawn one after the other, between two forks, ends or changes of direction. The
/// water runs one way through all of them, whatever bumps the ground has.
struct RiverReach {
  uint32_t first = 0;
  uint32_t last = 0;
  std::vector<uint32_t> links = {};
};

std::vector<RiverReach> reaches_of(const Network& rivers) {
  const auto runs_through = [&](uint32_t station) {
    const std::span<const uint32_t> arms = rivers.links_at(station);
    return arms.size() == 2 &&
           (rivers.links()[arms[0]].to == station) != (rivers.links()[arms[1]].to == station);
  };
  std::vector<RiverReach> reaches;
  for (uint32_t link = 0; link < rivers.links().size(); ++link) {
    if (runs_through(rivers.links()[link].from)) continue;
    RiverReach reach{rivers.links()[link].from, rivers.links()[link].to, {link}};
    while (runs_through(reach.last)) {
      const std::span<const uint32_t> arms = rivers.links_at(reach.last);
      reach.links.push_back(arms[0] == reach.links.back() ? arms[1] : arms[0]);
      reach.last = rivers.links()[reach.links.back()].to;
    }
    reaches.push_back(std::move(reach));
  }
  return reaches;
}

/// The ground at a station, or else at the nearest one that has any.
double ground_near(const Network& rivers, std::span<const double> ground, uint32_t station) {
  if (!std::isnan(ground[station])) return ground[station];
  for (const auto& [other, along] : rivers.walk({&station, 1}, 500)) {
    if (!std::isnan(ground[other])) return ground[other];
  }
  return INFINITY;
}

struct RiverNode {
  double ground = 0;
  std::vector<const RiverReach*> reaches;
  /// Water runs to the node that was flooded first.
  size_t flooded = SIZE_MAX;
};
using RiverNodes = std::map<uint32_t, RiverNode>;

/// The lowest end of each river system, and any other end that its reach clearly falls to.
std::vector<uint32_t> outlets_of(const Network& rivers, const RiverNodes& nodes) {
  LinkedSets systems(rivers.station_count());
  for (const Network::Link& link : rivers.links()) systems.join(link.from, link.to);
  std::vector<uint32_t> outlets;
  // By system: whether its lowest node is no end, as in a ring, then its height and its station.
  std::map<uint32_t, std::tuple<bool, double, uint32_t>> lowest;
  for (const auto& [station, node] : nodes) {
    const RiverReach& reach = *node.reaches[0];
    const bool is_end = node.reaches.size() == 1;
    const bool is_mouth = is_end && reach.last == station;
    const std::tuple own(!is_end, node.ground - (is_mouth ? trust_in_drawing : 0), station);
    auto& known = lowest.try_emplace(systems.set_of(station), own).first->second;
    known = std::min(known, own);

    const uint32_t other = is_mouth ? reach.first : reach.last;
    const double fall = nodes.at(other).ground - node.ground;
    const bool forks = nodes.at(other).reaches.size() > 2;
    if (is_end && fall > (is_mouth ? (forks ? 0 : trust_in_drawing) : 2 * trust_in_drawing))
      outlets.push_back(station);
  }
  for (const auto& [system, node] : lowest) outlets.push_back(std::get<2>(node));
  return outlets;
}

}  // namespace

std::vector<bool> runs_backwards(const Network& rivers, std::span<const double> ground) {
  const std::vector<RiverReach> reaches = reaches_of(rivers);
  RiverNodes nodes;
  for (const RiverReach& reach : reaches) {
    for (const uint32_t end : {reach.first, reach.last}) nodes[end].reaches.push_back(&reach);
  }
  for (auto& [station, node] : nodes) node.ground = ground_near(rivers, ground, station);

  // The rivers fill from their outlets, lowest first, so every node has a way down to one.
  using Waiting = std::pair<double, uint32_t>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting;
  for (const uint32_t outlet : outlets_of(rivers, nodes)) waiting.emplace(-INFINITY, outlet);
  for (size_t order = 0; !waiting.empty(); ++order) {
    const uint32_t station = waiting.top().second;
    waiting.pop();
    RiverNode& node = nodes.at(station);
    if (node.flooded != SIZE_MAX) continue;
    node.flooded = order;
    for (const RiverReach* reach : node.reaches) {
      const bool is_upstream = reach->last == station;
      const uint32_t next = is_upstream ? reach->first : reach->last;
      waiting.emplace(nodes.at(next).ground + (is_upstream ? 0 : trust_in_drawing), next);
    }
  }

  std::vector<bool> backwards(rivers.links().size());
  for (const RiverReach& reach : reaches) {
    for (const uint32_t link : reach.links)
      backwards[link] = nodes.at(reach.first).flooded < nodes.at(reach.last).flooded;
  }
  return backwards;
}

}  // namespace talus
