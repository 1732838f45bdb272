#include "world/water/waters.h"

#include <algorithm>

#include "world/earthworks/outlines.h"
#include "world/water/river_flow.h"

namespace talus {
namespace {

/// Metres from the water within which a road is kept above it.
constexpr double dry_reach = 10;
/// Metres from the surface up to a road, and to a deck's underside.
constexpr double road_freeboard = 1;
/// Metres from the ground down to the surface, where nothing else decides it.
constexpr double usual_sink = 0.4;
/// How firmly a metre of river or shore holds to the ground, beside a street's 1.
constexpr double water_weight = 0.3;

/// A pond that a brook runs through is still level, but a strip that follows one is its river.
bool is_long_and_thin(const Polygon& polygon) {
  const Ring& ring = polygon.rings[0];
  double outline = 0;
  for (size_t i = 0; i < ring.size(); ++i)
    outline += glm::distance(ring[i], ring[(i + 1) % ring.size()]);
  return outline * outline > 150 * signed_area(ring);
}

/// One bank of a river's area, between its two farthest corners, to stand in for a centre line.
Way bank_of(const Ring& ring) {
  const auto farthest_from = [&](glm::dvec2 point) {
    return std::ranges::max_element(ring, {},
                                    [&](glm::dvec2 p) { return glm::distance(p, point); });
  };
  const auto [first, last] =
      std::minmax({farthest_from(ring[0]), farthest_from(*farthest_from(ring[0]))});
  Way bank{.kind = way_class_named("river"), .smooth = usual_smoothing};
  for (const glm::dvec2 point : std::span(first, last + 1)) bank.points.emplace_back(point, NAN);
  return bank;
}

}  // namespace

std::vector<uint32_t> Waters::links_in(const Figure& area) const {
  std::vector<uint32_t> links = rivers_.links_near(area.box());
  std::erase_if(links, [&](uint32_t link) {
    return !area.covers(rivers_.place(rivers_.links()[link].from)) ||
           !area.covers(rivers_.place(rivers_.links()[link].to));
  });
  return links;
}

Waters::Waters(std::vector<Way> rivers, std::vector<WaterBody> bodies, const Terrain& ground,
               double detail)
    : rivers_(rivers, ground.table().extent, detail) {
  constexpr double on_the_outline = 0.5;
  const size_t mapped = rivers.size();
  for (const WaterBody& body : bodies) {
    if (body.kind == WaterBody::Kind::river &&
        links_in(Figure::area(body.outline.rings, on_the_outline)).empty())
      rivers.push_back(bank_of(body.outline.rings[0]));
  }
  if (rivers.size() > mapped) rivers_ = Network(std::move(rivers), ground.table().extent, detail);

  std::vector<Box2> boxes;
  for (WaterBody& body : bodies) {
    using enum WaterBody::Kind;
    const Figure figure = Figure::area(body.outline.rings, on_the_outline);
    if (body.kind == river || (body.kind == lake_or_river && is_long_and_thin(body.outline)))
      body.links = links_in(figure);
    if (body.kind != sea) body.kind = body.links.empty() ? lake : river;
    if (body.kind == WaterBody::Kind::lake) {
      // Coarse heights smear the hills over the shore, so the lower part of it is believed.
      const std::vector<double> shore = outline_heights(body.outline, ground, detail);
      const std::optional<double> within = ground.height(ground.table().extent.centre());
      if (shore.empty() && !(within && figure.encloses(ground.table().extent.centre()))) continue;
      body.level = (shore.empty() ? *within : shore[shore.size() / 3]) - usual_sink;
    }
    figures_.push_back({figure, Figure::area(body.outline.rings, dry_reach)});
    boxes.push_back(body.kind == WaterBody::Kind::river ? Box2() : figures_.back()[1].box());
    bodies_.push_back(std::move(body));
  }
  index_ = BoxIndex(boxes);
}

std::vector<uint32_t> Waters::still_water_at(glm::dvec2 point, bool with_banks) const {
  std::vector<uint32_t> found = index_.touching({point, point});
  std::erase_if(found, [&](uint32_t i) { return !figures_[i][with_banks ? 1 : 0].covers(point); });
  return found;
}

void Waters::add_terms(const Terrain& ground, const Network& roads,
                       std::span<const uint32_t> road_numbers, NetworkProblem& problem) {
  for (const WaterBody& body : bodies_) {
    const bool is_lake = body.kind == WaterBody::Kind::lake;
    body_numbers_.push_back(problem.add_height(body.level, !is_lake));
    const double across = std::sqrt(std::abs(signed_area(body.outline.rings[0])));
    if (is_lake) problem.wish(HeightSum::of(body_numbers_.back()), body.level, 8 * across + 1);
  }
  std::vector<double> heights = ground_at_stations(rivers_, SolveStage::roads, ground);
  for (uint32_t station = 0; station < rivers_.station_count(); ++station) {
    const std::vector<uint32_t> still = still_water_at(rivers_.place(station), false);
    const double own = rivers_.own_heights[station];
    if (!still.empty() || !std::isnan(own))
      heights[station] = still.empty() ? own : bodies_[still[0]].level;
    station_numbers_.push_back(
        !still.empty() ? body_numbers_[still[0]]
                       : problem.add_height(std::isnan(heights[station]) ? 0 : heights[station],
                                            !std::isnan(own)));
  }
  add_river_terms(heights, problem);
  keep_roads_dry(roads, road_numbers, problem);
}

void Waters::add_river_terms(std::span<const double> ground, NetworkProblem& problem) const {
  const std::vector<bool> backwards = runs_backwards(rivers_, ground);
  const auto height_at = [&](uint32_t station) { return HeightSum::of(station_numbers_[station]); };
  for (size_t i = 0; i < backwards.size(); ++i) {
    const Network::Link& link = rivers_.links()[i];
    const Way& way = rivers_.way_of(link);
    if (station_numbers_[link.from] == station_numbers_[link.to]) continue;
    const HeightSum fall = backwards[i] ? height_at(link.to) - height_at(link.from)
                                        : height_at(link.from) - height_at(link.to);
    // A slight fall, which rounding cannot turn into a rise.
    problem.limit(Duty::river_fall, rivers_.place(link.from), fall, 2e-3, INFINITY);
    if (!way.is_open() || std::isnan(ground[link.from] + ground[link.to]))
      problem.wish(fall, 0, 1 / link.length);
    for (const uint32_t end : {link.from, link.to}) {
      if (std::isnan(ground[end])) continue;
      const double weight = water_weight * link.length / 2 * (way.is_open() ? 1 : 1e-6);
      const double wanted = ground[end] - (way.shaped_by.empty() ? usual_sink : 0);
      problem.wish(height_at(end), wanted, weight);
      // A river cuts through a rise sooner than it runs on a bank.
      problem.limit(Duty::over_ground, rivers_.place(end), height_at(end), -INFINITY,
                    wanted + usual_sink, 3 * weight);
    }
  }
  for (uint32_t station = 0; station < rivers_.station_count(); ++station) {
    const std::span<const uint32_t> arms = rivers_.links_at(station);
    if (arms.size() != 2) continue;
    problem.wish(
        bend_at(rivers_, station_numbers_, station, arms[0], arms[1]), 0,
        water_weight * bend_weight(rivers_.way_of(arms[0]).smooth, rivers_.links()[arms[0]].length,
                                   rivers_.links()[arms[1]].length));
  }
}

void Waters::keep_roads_dry(const Network& roads, std::span<const uint32_t> road_numbers,
                            NetworkProblem& problem) const {
  if (bodies_.empty() && rivers_.links().empty()) return;
  for (uint32_t station = 0; station < roads.station_count(); ++station) {
    if (roads.links_at(station).empty()) continue;
    const Way& way = roads.way_of(roads.links_at(station)[0]);
    if (way.stage != SolveStage::roads) continue;
    const glm::dvec2 place = roads.place(station);
    const HeightSum road = HeightSum::of(road_numbers[station]);
    const auto is_tunnel = [&](uint32_t link) {
      return roads.way_of(link).tags.span == SpanKind::tunnel;
    };
    const bool passes_under = std::ranges::all_of(roads.links_at(station), is_tunnel);
    const auto keep_apart = [&](const HeightSum& water, double under_bed) {
      if (passes_under) {
        problem.limit(Duty::tunnel_cover, place, water - road, way.headroom() + under_bed, INFINITY,
                      10);
      } else {
        problem.limit(Duty::over_water, place, road - water,
                      road_freeboard + (way.is_open() ? 0 : deck_thickness), INFINITY);
      }
    };
    for (const uint32_t body : still_water_at(place, !passes_under))
      keep_apart(HeightSum::of(body_numbers_[body]), 6);

    // Only the nearest point counts: a brook that tumbles past a road is higher a little way up.
    double least = way.half_width() + (passes_under ? 2 : dry_reach);
    std::optional<HeightSum> nearest;
    for (const uint32_t number : rivers_.links_near(Box2{place, place}.grown(least))) {
      const Network::Link& link = rivers_.links()[number];
      const glm::dvec2 a = rivers_.place(link.from);
      const glm::dvec2 b = rivers_.place(link.to);
      const double share = nearest_along(a, b, place);
      const double away =
          glm::distance(place, glm::mix(a, b, share)) - rivers_.way_of(link).half_width();
      if (away >= least || !rivers_.way_of(link).is_open()) continue;
      least = away;
      nearest = HeightSum::between(station_numbers_[link.from], station_numbers_[link.to], share);
    }
    if (nearest) keep_apart(*nearest, 3);
  }
}

void Waters::take_heights(const NetworkProblem& solved) {
  for (size_t i = 0; i < station_numbers_.size(); ++i)
    rivers_.heights[i] = solved.height(station_numbers_[i]);
  for (size_t i = 0; i < bodies_.size(); ++i) bodies_[i].level = solved.height(body_numbers_[i]);
}

}  // namespace talus
