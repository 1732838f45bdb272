#include "world/network/neighbours.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "core/plan_cross.h"
#include "world/network/overpasses.h"

namespace talus {
namespace {

/// Ways whose edges are nearer than this, in metres, share one level surface.
constexpr double shared_shoulder = 3;
constexpr double shared_crossfall = 0.02;
/// Rise over run of the steepest wall between two ways, and the widest gap that it matters in.
constexpr double steepest_wall = 3;
constexpr double widest_walled_gap = 7;
constexpr double widest_median = 15;
/// Metres round a crossing in which two ways that overlap are passing over each other.
constexpr double crossing_reach = 40;
/// Metres along the links within which two ways that overlap are parting from one junction.
constexpr double fork_reach = 160;

bool may_be_carriageway(const Way& way) {
  return way.kind->has_carriageways &&
         (way.tags.is_one_way() || way.kind->traffic == Traffic::rail || way.kind->width > 10);
}

class NeighbourLimits {
 public:
  NeighbourLimits(const Network& roads, SolveStage stage, std::span<const uint32_t> numbers,
                  NetworkProblem& problem)
      : roads_(roads), stage_(stage), numbers_(numbers), problem_(problem) {}

  void add() {
    std::vector<Box2> boxes;
    for (const Overpass& overpass : find_overpasses(roads_)) {
      const Network::Link& upper = roads_.links()[overpass.links[0]];
      const Network::Link& lower = roads_.links()[overpass.links[1]];
      if (!counts(roads_.way_of(upper), roads_.way_of(lower))) continue;
      add_clearance(Duty::clearance, overpass.place,
                    height_on(upper, overpass.shares.x) - height_on(lower, overpass.shares.y),
                    roads_.way_of(lower));
      overpasses_.push_back(overpass);
      boxes.push_back({overpass.place, overpass.place});
    }
    overpass_index_ = BoxIndex(boxes);
    for (uint32_t station = 0; station < roads_.station_count(); ++station) add_station(station);
  }

 private:
  [[nodiscard]] HeightSum height_on(const Network::Link& link, double share) const {
    return HeightSum::between(numbers_[link.from], numbers_[link.to], share);
  }

  /// A path that only follows the ground cannot dig, so it needs no room under a road.
  [[nodiscard]] bool counts(const Way& upper, const Way& lower) const {
    return std::max(upper.stage, lower.stage) == stage_ &&
           !(lower.stage == SolveStage::other_paths && lower.is_open());
  }

  void add_clearance(Duty duty, glm::dvec2 place, const HeightSum& above, const Way& lower) {
    problem_.limit(duty, place, above, overpass_height(lower), INFINITY);
  }

  /// Whether the ways through these two stations cross near here.
  [[nodiscard]] bool cross_nearby(uint32_t upper, uint32_t lower) const {
    const glm::dvec2 place = roads_.place(upper);
    return std::ranges::any_of(
        overpass_index_.touching(Box2{place, place}.grown(crossing_reach)), [&](uint32_t i) {
          const Overpass& overpass = overpasses_[i];
          const double reach = 1.2 * glm::distance(place, overpass.place) + 20;
          return roads_.is_within(upper, roads_.links()[overpass.links[0]].from, reach) &&
                 roads_.is_within(lower, roads_.links()[overpass.links[1]].from, reach);
        });
  }

  void add_station(uint32_t station) {
    const std::span<const uint32_t> arms = roads_.links_at(station);
    if (arms.empty()) return;
    // An abutment or a portal stands on the ground.
    uint32_t own = arms[0];
    for (const uint32_t arm : arms) {
      const Way& way = roads_.way_of(arm);
      if (way.is_open() && way.stage == roads_.way_of(own).stage && !roads_.way_of(own).is_open())
        own = arm;
    }
    const Way& way = roads_.way_of(own);
    if (way.stage > stage_ || (way.stage == SolveStage::other_paths && way.is_open())) return;
    const glm::dvec2 place = roads_.place(station);
    const double reach =
        way.half_width() + (may_be_carriageway(way) ? widest_median : widest_walled_gap);
    for (const uint32_t number : roads_.links_near(Box2{place, place}.grown(reach))) {
      const Network::Link& link = roads_.links()[number];
      if (link.from == station || link.to == station ||
          std::max(way.stage, roads_.way_of(link).stage) != stage_)
        continue;
      add_pair(station, own, number);
    }
  }

  void add_pair(uint32_t station, uint32_t own, uint32_t number) {
    const Network::Link& link = roads_.links()[number];
    const Way& way = roads_.way_of(own);
    const Way& other = roads_.way_of(link);
    const glm::dvec2 place = roads_.place(station);
    const glm::dvec2 ahead = roads_.heading(link.from, number);
    const glm::dvec2 offset = place - roads_.place(link.from);
    // Only what lies square beside the link counts, which leaves out the way's own next stations.
    const double share = glm::dot(offset, ahead) / link.length;
    if (share < -1e-3 || share > 1 + 1e-3) return;
    const double away = std::abs(plan_cross(ahead, offset));
    double aligned = 0;
    for (const uint32_t arm : roads_.links_at(station)) {
      if (roads_.way_of(arm).stage == way.stage)
        aligned = std::max(aligned, std::abs(glm::dot(ahead, roads_.heading(station, arm))));
    }
    const double gap = away - other.half_width() - aligned * way.half_width();
    const HeightSum step = HeightSum::of(numbers_[station]) - height_on(link, share);
    const auto keep_within = [&](double most) {
      problem_.limit(Duty::side_by_side, place, step, -most, most);
    };

    if (storey_of(way) == storey_of(other)) {
      const bool are_twins = way.kind == other.kind && aligned > 0.9 && gap < widest_median &&
                             may_be_carriageway(way) && may_be_carriageway(other);
      const double spare =
          are_twins ? 0 : std::max(gap - (way.is_open() ? shared_shoulder : 1), 0.0);
      if (spare < widest_walled_gap - shared_shoulder && (way.is_open() || spare == 0))
        keep_within(shared_crossfall * away + steepest_wall * spare);
      return;
    }
    const bool is_above = storey_of(way) > storey_of(other);
    const Way& lower = is_above ? other : way;
    if (gap > verge_width || !counts(is_above ? way : other, lower)) return;
    const HeightSum above =
        is_above ? step : height_on(link, share) - HeightSum::of(numbers_[station]);
    const uint32_t nearer_end = share < 0.5 ? link.from : link.to;
    const bool pass_over =
        (is_above ? cross_nearby(station, nearer_end) : cross_nearby(nearer_end, station)) &&
        can_climb_between(roads_, is_above ? own : number, is_above ? number : own);
    if (!pass_over && roads_.is_within(station, nearer_end, fork_reach)) {
      keep_within(shared_crossfall * away + steepest_wall * std::max(gap, 0.0));
    } else if (pass_over || away < std::max(way.half_width(), other.half_width()) ||
               lower.tags.span == SpanKind::tunnel) {
      add_clearance(Duty::overlap_clearance, place, above, lower);
    } else {
      problem_.limit(Duty::side_by_side, place, above, 0, INFINITY);
    }
  }

  const Network& roads_;
  SolveStage stage_;
  std::span<const uint32_t> numbers_;
  NetworkProblem& problem_;
  std::vector<Overpass> overpasses_;
  BoxIndex overpass_index_;
};

}  // namespace

void add_neighbour_limits(const Network& roads, SolveStage stage, std::span<const uint32_t> numbers,
                          NetworkProblem& problem) {
  NeighbourLimits(roads, stage, numbers, problem).add();
}

}  // namespace talus
