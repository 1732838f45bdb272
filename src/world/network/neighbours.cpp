#include "world/network/neighbours.h"

#include <algorithm>

#include "world/network/crossings.h"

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

/// Sorts from the lowest to the highest.
std::pair<int, int> storey_of(const Way& way) {
  return {way.tags.span == SpanKind::tunnel ? -1 : way.is_open() ? 0 : 1, way.tags.layer};
}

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
    for (const Network::Link& link : roads_.links()) {
      if (!roads_.way_of(link).is_open() && roads_.way_of(link).stage <= stage_)
        add_crossings(link);
    }
    std::vector<Box2> boxes;
    for (const Crossing& crossing : crossings_) boxes.push_back({crossing.place, crossing.place});
    crossing_index_ = BoxIndex(boxes);
    for (uint32_t station = 0; station < roads_.station_count(); ++station) add_station(station);
  }

 private:
  struct Crossing {
    glm::dvec2 place;
    /// Stations on the upper and the lower way.
    std::array<uint32_t, 2> stations;
  };

  [[nodiscard]] HeightSum height_on(const Network::Link& link, double share) const {
    return HeightSum::between(numbers_[link.from], numbers_[link.to], share);
  }

  /// A path that only follows the ground cannot dig, so it needs no room under a road.
  [[nodiscard]] bool counts(const Way& upper, const Way& lower) const {
    return std::max(upper.stage, lower.stage) == stage_ &&
           !(lower.stage == SolveStage::other_paths && lower.is_open());
  }

  void add_clearance(Duty duty, glm::dvec2 place, const HeightSum& above, const Way& lower) {
    // The last term allows for the grade of both across each other's width.
    problem_.limit(duty, place, above, lower.headroom() + deck_thickness + 0.2, INFINITY);
  }

  void add_crossings(const Network::Link& span) {
    const glm::dvec2 a = roads_.place(span.from);
    const glm::dvec2 b = roads_.place(span.to);
    for (const uint32_t number : roads_.links_near({glm::min(a, b), glm::max(a, b)})) {
      const Network::Link& other = roads_.links()[number];
      const bool is_above = storey_of(roads_.way_of(span)) > storey_of(roads_.way_of(other));
      const bool is_below = storey_of(roads_.way_of(span)) < storey_of(roads_.way_of(other));
      // Two spans meet from both sides, and count once.
      if (!is_above && !(is_below && roads_.way_of(other).is_open())) continue;
      const auto shares = meeting_of(a, b, roads_.place(other.from), roads_.place(other.to));
      if (!shares || std::max(std::abs(shares->x - 0.5), std::abs(shares->y - 0.5)) > 0.5 + 1e-6 ||
          other.from == span.from || other.from == span.to || other.to == span.from ||
          other.to == span.to)
        continue;
      const Network::Link& upper = is_above ? span : other;
      const Network::Link& lower = is_above ? other : span;
      if (!counts(roads_.way_of(upper), roads_.way_of(lower))) continue;
      const glm::dvec2 place = glm::mix(a, b, shares->x);
      crossings_.push_back({place, {upper.from, lower.from}});
      add_clearance(Duty::clearance, place,
                    height_on(upper, is_above ? shares->x : shares->y) -
                        height_on(lower, is_above ? shares->y : shares->x),
                    roads_.way_of(lower));
    }
  }

  [[nodiscard]] bool is_within(uint32_t from, uint32_t to, double reach) const {
    return std::ranges::count(roads_.walk({&from, 1}, reach), to,
                              &std::pair<uint32_t, double>::first) > 0;
  }

  /// Whether the ways through these two stations cross near here.
  [[nodiscard]] bool cross_nearby(uint32_t upper, uint32_t lower) const {
    const glm::dvec2 place = roads_.place(upper);
    return std::ranges::any_of(
        crossing_index_.touching(Box2{place, place}.grown(crossing_reach)), [&](uint32_t i) {
          const double reach = 1.2 * glm::distance(place, crossings_[i].place) + 20;
          return is_within(upper, crossings_[i].stations[0], reach) &&
                 is_within(lower, crossings_[i].stations[1], reach);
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
    if (is_above ? cross_nearby(station, nearer_end) : cross_nearby(nearer_end, station)) {
      add_clearance(Duty::clearance, place, above, lower);
    } else if (is_within(station, nearer_end, fork_reach)) {
      keep_within(shared_crossfall * away + steepest_wall * std::max(gap, 0.0));
    } else if (away < std::max(way.half_width(), other.half_width()) ||
               lower.tags.span == SpanKind::tunnel) {
      add_clearance(Duty::side_by_side, place, above, lower);
    } else {
      problem_.limit(Duty::side_by_side, place, above, 0, INFINITY);
    }
  }

  const Network& roads_;
  SolveStage stage_;
  std::span<const uint32_t> numbers_;
  NetworkProblem& problem_;
  std::vector<Crossing> crossings_;
  BoxIndex crossing_index_;
};

}  // namespace

void add_neighbour_limits(const Network& roads, SolveStage stage, std::span<const uint32_t> numbers,
                          NetworkProblem& problem) {
  NeighbourLimits(roads, stage, numbers, problem).add();
}

}  // namespace talus
