#include "world/network/centre_lines.h"

#include <glm/geometric.hpp>

namespace talus {
namespace {

/// How far, in metres, a line may be from its stations sideways and in height.
constexpr double sideways_tolerance = 0.02;
constexpr double height_tolerance = 0.015;
constexpr double longest_segment = 120;

/// Douglas and Peucker's method. Appends the points after the first.
void append_needed(std::span<const glm::dvec3> points, std::vector<glm::dvec3>& line) {
  const glm::dvec3 a = points.front();
  const glm::dvec3 b = points.back();
  double worst = 1;
  size_t split =
      glm::distance(glm::dvec2(a), glm::dvec2(b)) > longest_segment ? (points.size() - 1) / 2 : 0;
  for (size_t i = 1; i + 1 < points.size(); ++i) {
    const glm::dvec3 off = points[i] - glm::mix(a, b, nearest_along(a, b, points[i]));
    const double excess = std::max(glm::length(glm::dvec2(off)) / sideways_tolerance,
                                   std::abs(off.z) / height_tolerance);
    if (excess <= worst) continue;
    worst = excess;
    split = i;
  }
  if (split == 0) return line.push_back(b);
  append_needed(points.first(split + 1), line);
  append_needed(points.subspan(split), line);
}

}  // namespace

std::vector<CentreLine> centre_lines(const Network& network, SolveStage last_stage) {
  // Long stretches are thinned in parts, which bounds the time and the depth of the recursion.
  constexpr size_t most_at_once = 256;
  std::vector<CentreLine> lines;
  for (const Network::Stretch& stretch : network.stretches()) {
    const Way& way = network.ways()[stretch.way];
    if (way.stage > last_stage) continue;
    std::vector<glm::dvec3> points;
    for (const uint32_t station : stretch.stations)
      points.emplace_back(network.place(station), network.heights[station]);
    lines.push_back({&way, stretch.stations.front(), stretch.stations.back(), {points[0]}});
    for (size_t first = 0; first + 1 < points.size(); first += most_at_once) {
      append_needed(
          std::span(points).subspan(first, std::min(most_at_once + 1, points.size() - first)),
          lines.back().points);
    }
  }
  return lines;
}

}  // namespace talus
