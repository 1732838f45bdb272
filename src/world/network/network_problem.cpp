#include "world/network/network_problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace talus {
namespace {

struct DutyTerms {
  double price;
  /// For the summary, with the metres of shortfall from which it is listed. Empty if it never is.
  std::string_view name = {};
  double listed_from = INFINITY;
};

/// In the order of Duty. A metre of road that is a metre off the ground pulls with about 2.
constexpr auto duty_terms = std::to_array<DutyTerms>({
    {1e8, "too steep", 0.1},
    {1e7, "river rises", 0.1},
    {3e6, "too low an overpass", 0.3},
    {1e5, "too near the water", 0.9},
    {5e4, "step between neighbours", 0.5},
    {3e4, "sloping junction", 0.2},
    {2e4, "sharp crest or dip", 0.3},
    {3e3, "low headroom at the side", 1},
    {100},
    {6},
});

}  // namespace

void NetworkProblem::limit(Duty duty, glm::dvec2 place, const HeightSum& sum, double least,
                           double most, double firmness) {
  problem_.limits.push_back(
      {sum, least, most, duty_terms.at(static_cast<size_t>(duty)).price * firmness});
  purposes_.emplace_back(duty, place);
}

void NetworkProblem::report(const Box2& area, Summary& summary) const {
  constexpr double one_place = 100;
  std::map<std::tuple<Duty, double, double>, std::pair<double, glm::dvec2>> worst;
  for (size_t i = 0; i < purposes_.size(); ++i) {
    const auto& [duty, place] = purposes_[i];
    const HeightLimit& limit = problem_.limits[i];
    const double value = limit.sum.value(problem_.heights);
    const double shortfall = std::max(limit.least - value, value - limit.most);
    if (shortfall < duty_terms.at(static_cast<size_t>(duty)).listed_from || !area.contains(place))
      continue;
    auto& known = worst[{duty, std::floor(place.x / one_place), std::floor(place.y / one_place)}];
    if (shortfall > known.first) known = {shortfall, place};
  }
  if (worst.empty()) return;
  Summary::Table rows;
  for (const auto& [square, found] : worst) {
    Summary& row = rows.emplace_back();
    row.set("conflict", std::string(duty_terms.at(static_cast<size_t>(std::get<0>(square))).name));
    row.set("x", std::round(found.second.x));
    row.set("y", std::round(found.second.y));
    row.set("by_m", std::round(found.first * 100) / 100);
  }
  summary.note(fmt::format(
      "In {} places the limits on roads and rivers could not all be kept. The summary lists them.",
      rows.size()));
  summary.set("conflicts", std::move(rows));
}

std::vector<double> ground_at_stations(const Network& network, SolveStage stage,
                                       const Terrain& ground) {
  constexpr int samples = 4;
  std::vector<glm::dvec2> points;
  for (uint32_t station = 0; station < network.station_count(); ++station)
    points.push_back(network.place(station));
  for (const Network::Link& link : network.links()) {
    for (int i = 0; i < samples && network.way_of(link).stage == stage; ++i)
      points.push_back(glm::mix(points[link.from], points[link.to], (i + 0.5) / samples));
  }
  std::vector<double> found(points.size());
  ground.heights(points, found);

  // Only the departure from each link's chord is averaged, so an even slope is kept to its ends.
  std::vector<glm::dvec2> sums(network.station_count(), glm::dvec2(0));
  size_t next = network.station_count();
  for (const Network::Link& link : network.links()) {
    for (int i = 0; i < samples && network.way_of(link).stage == stage; ++i) {
      const double share = (i + 0.5) / samples;
      const double above = found[next++] - std::lerp(found[link.from], found[link.to], share);
      if (std::isnan(above) || !network.way_of(link).is_open()) continue;
      sums[link.from] += glm::dvec2(above, 1) * (1 - share) * link.length;
      sums[link.to] += glm::dvec2(above, 1) * share * link.length;
    }
  }
  found.resize(network.station_count());
  for (size_t i = 0; i < found.size(); ++i) found[i] += sums[i].y > 0 ? sums[i].x / sums[i].y : 0;
  return found;
}

HeightSum bend_at(const Network& network, std::span<const uint32_t> numbers, uint32_t station,
                  uint32_t link, uint32_t other) {
  const Network::Link& a = network.links()[link];
  const Network::Link& b = network.links()[other];
  return HeightSum::of(numbers[station]) - HeightSum::between(numbers[a.beyond(station)],
                                                              numbers[b.beyond(station)],
                                                              a.length / (a.length + b.length));
}

double bend_weight(double smooth, double length, double other_length) {
  // A link of a few centimetres would be stiffer than doubles can hold.
  const double product = std::max(length, 0.3) * std::max(other_length, 0.3);
  return std::pow(smooth / 4, 4) * 2 * (length + other_length) / (product * product);
}

}  // namespace talus
