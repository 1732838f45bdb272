#include "world/network/road_terms.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "world/network/neighbours.h"

namespace talus {
namespace {

constexpr double junction_grade = 0.025;
/// Metres of ground over a tunnel's roof, from so many metres inside its portals.
constexpr double tunnel_cover = 2;
constexpr double portal_length = 15;
/// How far a path may leave the ground to reach its bridge, in metres along it.
constexpr double longest_ramp = 40;
/// How much stiffer a span is than the road at its ends, which keeps it straight.
constexpr double span_stiffness = 300;

class RoadTerms {
 public:
  RoadTerms(const Network& roads, SolveStage stage, const Terrain& ground, NetworkProblem& problem)
      : roads_(roads),
        stage_(stage),
        problem_(problem),
        ground_(ground_at_stations(roads, stage, ground)) {}

  std::vector<uint32_t> add() {
    add_heights();
    const std::vector<double> from_open = metres_from(stations_of(SpanKind::none), portal_length);
    for (const Network::Link& link : roads_.links()) {
      if (roads_.way_of(link).stage != stage_) continue;
      add_grade(link);
      for (const uint32_t end : {link.from, link.to}) add_ground(link, end, from_open[end]);
    }
    for (uint32_t station = 0; station < roads_.station_count(); ++station) {
      add_bends(station);
      if (stage_of(station) == stage_ && stage_ == SolveStage::roads) add_junction(station);
    }
    if (stage_ != SolveStage::other_paths) add_valley_floors();
    add_neighbour_limits(roads_, stage_, numbers_, problem_);
    return std::move(numbers_);
  }

 private:
  [[nodiscard]] SolveStage stage_of(uint32_t station) const {
    const std::span<const uint32_t> links = roads_.links_at(station);
    return links.empty() ? SolveStage::roads : roads_.way_of(links[0]).stage;
  }

  /// Those of this stage's spans where a way of the kind `span` ends.
  [[nodiscard]] std::vector<uint32_t> stations_of(SpanKind span) const {
    std::vector<uint32_t> stations;
    for (const Network::Link& link : roads_.links()) {
      if (roads_.way_of(link).stage != stage_ || roads_.way_of(link).is_open()) continue;
      const auto is_of_kind = [&](uint32_t arm) {
        return roads_.way_of(arm).tags.span == span && roads_.way_of(arm).stage <= stage_;
      };
      for (const uint32_t end : {link.from, link.to}) {
        if (std::ranges::any_of(roads_.links_at(end), is_of_kind)) stations.push_back(end);
      }
    }
    return stations;
  }

  /// Infinite beyond `reach`.
  [[nodiscard]] std::vector<double> metres_from(std::span<const uint32_t> starts,
                                                double reach) const {
    std::vector<double> metres(roads_.station_count(), INFINITY);
    for (const auto& [station, along] : roads_.walk(starts, reach)) metres[station] = along;
    return metres;
  }

  void add_heights() {
    const bool lies_on_ground = stage_ == SolveStage::other_paths;
    const std::vector<double> from_bridge = metres_from(
        lies_on_ground ? stations_of(SpanKind::bridge) : std::vector<uint32_t>(), longest_ramp);
    const auto is_open = [&](uint32_t link) { return roads_.way_of(link).is_open(); };
    for (uint32_t station = 0; station < roads_.station_count(); ++station) {
      const double own = roads_.own_heights[station];
      const double ground = ground_[station];
      if (stage_of(station) != stage_) {
        numbers_.push_back(problem_.add_height(roads_.heights[station], true));
      } else if (!std::isnan(own)) {
        numbers_.push_back(problem_.add_height(own, true));
      } else {
        const bool stays = lies_on_ground && std::isinf(from_bridge[station]) &&
                           std::ranges::any_of(roads_.links_at(station), is_open);
        numbers_.push_back(
            problem_.add_height(std::isnan(ground) ? 0 : ground, stays && !std::isnan(ground)));
      }
    }
  }

  /// More important ways hold to the ground more firmly, so that lesser ones adapt to them.
  static double weight_of(const Way& way) {
    return way.kind->traffic == Traffic::rail ? 2 : std::max(way.kind->width / 5, 0.3);
  }

  void add_rise_limit(Duty duty, const Network::Link& link, double rise) {
    problem_.limit(duty, roads_.place(link.from),
                   HeightSum::of(numbers_[link.to]) - HeightSum::of(numbers_[link.from]), -rise,
                   rise);
  }

  void add_grade(const Network::Link& link) {
    const double steepest = roads_.way_of(link).steepest;
    if (std::isfinite(steepest)) add_rise_limit(Duty::grade, link, steepest * link.length);
  }

  /// Adds the share of one half of the link.
  void add_ground(const Network::Link& link, uint32_t station, double from_open) {
    const Way& way = roads_.way_of(link);
    const double ground = ground_[station];
    const double weight = weight_of(way) * link.length / 2;
    const HeightSum height = HeightSum::of(numbers_[station]);
    const glm::dvec2 place = roads_.place(station);
    if (std::isnan(ground)) {
      // Where there is no ground, a way runs on level.
      problem_.wish(height - HeightSum::of(numbers_[link.beyond(station)]), 0, 1 / link.length);
      return;
    }
    // A span's slight wish places one that is joined to nothing.
    problem_.wish(height, ground, way.is_open() ? weight : 1e-7 * weight);
    // The map has nothing beyond this end of a bridge, which must come down to the ground there.
    if (way.tags.span == SpanKind::bridge && roads_.links_at(station).size() == 1)
      problem_.wish(height, ground, 4 * way.smooth * weight_of(way) + 1);
    if (way.tags.span == SpanKind::tunnel) {
      if (from_open < portal_length) return;
      problem_.limit(Duty::tunnel_cover, place, height, -INFINITY,
                     ground - way.headroom() - tunnel_cover, weight);
    } else if (stage_ == SolveStage::other_paths) {
      problem_.limit(Duty::clearance, place, height, ground, INFINITY);
    } else if (way.tags.span == SpanKind::bridge) {
      problem_.limit(Duty::over_ground, place, height, ground, INFINITY, weight);
    }
  }

  /// Smoothing overshoots at the foot of a slope, and would dip a road under the plain or the lake
  /// beside it.
  void add_valley_floors() {
    constexpr int links_around = 6;
    std::vector<double> lowest = ground_;
    for (int pass = 0; pass < links_around; ++pass) {
      const std::vector<double> before = lowest;
      for (const Network::Link& link : roads_.links()) {
        if (roads_.way_of(link).stage != stage_) continue;
        lowest[link.from] = std::fmin(lowest[link.from], before[link.to]);
        lowest[link.to] = std::fmin(lowest[link.to], before[link.from]);
      }
    }
    for (const Network::Link& link : roads_.links()) {
      const Way& way = roads_.way_of(link);
      for (const uint32_t end : {link.from, link.to}) {
        if (way.stage != stage_ || !way.is_open() || !(ground_[end] < lowest[end] + 0.5)) continue;
        problem_.limit(Duty::over_ground, roads_.place(end), HeightSum::of(numbers_[end]),
                       lowest[end] - 0.02, INFINITY, weight_of(way) * link.length / 2);
      }
    }
  }

  void add_bends(uint32_t station) {
    // The cosine of the angle from which two arms of a junction are one road.
    constexpr double straight_on = -0.7;
    std::vector<uint32_t> arms;
    for (const uint32_t link : roads_.links_at(station)) {
      if (roads_.way_of(link).stage == stage_) arms.push_back(link);
    }
    for (size_t i = 0; i < arms.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const double turn =
            glm::dot(roads_.heading(station, arms[i]), roads_.heading(station, arms[j]));
        if (arms.size() == 2 || turn < straight_on) add_bend(station, arms[i], arms[j]);
      }
    }
  }

  void add_bend(uint32_t station, uint32_t link, uint32_t other) {
    const Way& a = roads_.way_of(link);
    const Way& b = roads_.way_of(other);
    const double length = roads_.links()[link].length;
    const double other_length = roads_.links()[other].length;
    const HeightSum bend = bend_at(roads_, numbers_, station, link, other);
    const bool in_span = !a.is_open() && !b.is_open();
    const double smooth = in_span ? usual_smoothing : std::min(a.smooth, b.smooth);
    if (stage_ == SolveStage::other_paths && !in_span) return;
    problem_.wish(bend, 0,
                  bend_weight(smooth, length, other_length) * std::min(weight_of(a), weight_of(b)) *
                      (in_span && stage_ == SolveStage::roads ? span_stiffness : 1));
    const double radius = std::min(a.kind->curve_radius, b.kind->curve_radius);
    if (radius == 0) return;
    const double most = length * other_length / (2 * radius);
    // A short link bends sharply for little height, so its price is by the angle.
    problem_.limit(Duty::vertical_curve, roads_.place(station), bend, -most, most,
                   std::min(5 / length + 5 / other_length, 30.0));
  }

  void add_junction(uint32_t station) {
    const double radius = roads_.junction_radius(station);
    if (radius == 0) return;
    for (const auto& [near, along] : roads_.walk({&station, 1}, radius - 0.01)) {
      for (const uint32_t number : roads_.links_at(near)) {
        const Network::Link& link = roads_.links()[number];
        const Way& way = roads_.way_of(link);
        if (way.stage != stage_ || !std::isfinite(way.steepest)) continue;
        const double inside = std::min(radius - along, link.length);
        add_rise_limit(Duty::level_junction, link,
                       junction_grade * inside + way.steepest * (link.length - inside));
      }
    }
  }

  const Network& roads_;
  SolveStage stage_;
  NetworkProblem& problem_;
  std::vector<double> ground_;
  std::vector<uint32_t> numbers_;
};

}  // namespace

std::vector<uint32_t> add_road_terms(const Network& roads, SolveStage stage, const Terrain& ground,
                                     NetworkProblem& problem) {
  return RoadTerms(roads, stage, ground, problem).add();
}

void solve_road_stage(Network& roads, SolveStage stage, const Terrain& ground,
                      const RunOptions& run) {
  if (std::ranges::count(roads.ways(), stage, &Way::stage) == 0) return;
  NetworkProblem problem;
  const std::vector<uint32_t> numbers = add_road_terms(roads, stage, ground, problem);
  problem.solve(run);
  for (size_t i = 0; i < numbers.size(); ++i) roads.heights[i] = problem.height(numbers[i]);
}

}  // namespace talus
