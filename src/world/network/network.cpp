#include "world/network/network.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "core/fail.h"
#include "core/hash.h"
#include "geometry/polygon/clip_line.h"
#include "world/network/crossings.h"

namespace talus {
namespace {

constexpr double longest_link = 10;
constexpr double longest_river_link = 15;

/// Vertices on the same square centimetre are one.
struct PlaceKey {
  explicit PlaceKey(glm::dvec2 place)
      : x(std::llround(place.x * 100)), y(std::llround(place.y * 100)) {}
  bool operator==(const PlaceKey&) const = default;

  int64_t x;
  int64_t y;
};
struct HashPlace {
  size_t operator()(const PlaceKey& key) const { return hash_number(key.x, key.y); }
};

/// Counts the arms of one vertex, for its most important stage.
struct JunctionTally {
  SolveStage stage = SolveStage::other_paths;
  int arms = 0;
  double radius = 0;

  void add(const Way& way) {
    if (way.stage < stage) *this = {way.stage};
    if (way.stage > stage || way.kind->traffic == Traffic::water) return;
    ++arms;
    radius = std::max(radius, way.half_width());
  }
  [[nodiscard]] double level_radius() const { return arms >= 3 ? radius : 0; }
};

/// The shares of a segment at which it gets stations: at the rim of a junction at either end, and
/// evenly between. `kept` is the range of shares that matters.
std::vector<double> station_shares(double length, glm::dvec2 rims, double step, glm::dvec2 kept) {
  constexpr double shortest_link = 2;
  if (rims.x + rims.y + shortest_link > length) rims = {0, 0};
  const double inner = length - rims.x - rims.y;
  const double parts = std::ceil(inner / step - 1e-6);
  const auto part_at = [&](double share) { return (share * length - rims.x) / inner * parts; };
  const auto first = static_cast<int64_t>(std::clamp(std::floor(part_at(kept.x)), 0.0, parts));
  const auto last = static_cast<int64_t>(std::clamp(std::ceil(part_at(kept.y)), 0.0, parts));
  std::vector<double> shares;
  if (first == 0 && rims.x > 0) shares.push_back(0);
  for (int64_t part = first; part <= last; ++part)
    shares.push_back((rims.x + inner * static_cast<double>(part) / parts) / length);
  if (static_cast<double>(last) == parts) {
    if (rims.y == 0) shares.pop_back();
    shares.push_back(1);
  }
  return shares;
}

void check_length(std::span<const Way> ways, const Box2& area) {
  constexpr double most_kilometres = 50'000;
  double kilometres = 0;
  for (const Way& way : ways) {
    for (size_t i = 1; i < way.points.size(); ++i) {
      const glm::dvec2 a = way.points[i - 1];
      const glm::dvec2 b = way.points[i];
      if (const std::optional<glm::dvec2> kept = shares_in_box(a, b, area))
        kilometres += glm::distance(a, b) * (kept->y - kept->x) / 1000;
    }
  }
  if (kilometres > most_kilometres) {
    fail(
        "the area has {:.0f} km of roads or rivers, and the limit is {:.0f}. Build it as several "
        "smaller areas, or choose fewer lines with \"where\".",
        kilometres, most_kilometres);
  }
}

}  // namespace

Network::Network(std::vector<Way> ways, const Box2& area, double detail) : ways_(std::move(ways)) {
  check_length(ways_, area);
  std::ranges::stable_sort(ways_, {}, [](const Way& way) {
    const std::span<const WayClass> all = way_classes();
    return std::tuple(way.stage, std::ranges::find(all, way.kind->values, &WayClass::values),
                      -way.tags.width);
  });
  join_crossings(ways_, area);
  std::unordered_map<PlaceKey, JunctionTally, HashPlace> tallies;
  for (const Way& way : ways_) {
    for (size_t i = 1; i < way.points.size(); ++i) {
      for (const size_t end : {i - 1, i}) tallies[PlaceKey(way.points[end])].add(way);
    }
  }

  std::unordered_map<PlaceKey, uint32_t, HashPlace> numbers;
  const auto new_station = [&](const glm::dvec3& point) {
    places_.emplace_back(point);
    own_heights.push_back(point.z);
    return station_count() - 1;
  };
  // Only vertices are shared: a station under a bridge may fall on one of the bridge's own.
  const auto station_at_vertex = [&](const glm::dvec3& point) {
    const auto [found, is_new] = numbers.try_emplace(PlaceKey(point), station_count());
    if (is_new) new_station(point);
    if (std::isnan(own_heights[found->second])) own_heights[found->second] = point.z;
    return found->second;
  };
  // Where two ways are drawn on the same vertices, the more important one counts.
  std::unordered_set<uint64_t> drawn;
  for (uint32_t number = 0; number < ways_.size(); ++number) {
    Way& way = ways_[number];
    const double longest = way.kind->traffic == Traffic::water ? longest_river_link : longest_link;
    const double step = std::min(std::max(way.smooth / 4, detail), longest);
    for (size_t i = 1; i < way.points.size(); ++i) {
      const glm::dvec3 a = way.points[i - 1];
      const glm::dvec3 b = way.points[i];
      const std::optional<glm::dvec2> kept = shares_in_box(a, b, area);
      if (!kept || PlaceKey(a) == PlaceKey(b)) continue;
      const auto [low, high] = std::minmax({HashPlace()(PlaceKey(a)), HashPlace()(PlaceKey(b))});
      if (!drawn.insert(hash_number(low, high)).second) continue;
      const glm::dvec2 rims(tallies[PlaceKey(a)].level_radius(),
                            tallies[PlaceKey(b)].level_radius());
      std::optional<uint32_t> before;
      for (const double share :
           station_shares(glm::distance(glm::dvec2(a), glm::dvec2(b)), rims, step, *kept)) {
        const uint32_t station = share == 0   ? station_at_vertex(a)
                                 : share == 1 ? station_at_vertex(b)
                                              : new_station(a + (b - a) * share);
        if (before && *before != station)
          links_.push_back(
              {*before, station, number, glm::distance(place(*before), place(station))});
        before = station;
      }
    }
    way.points = std::vector<glm::dvec3>();
  }
  heights.resize(places_.size());
  index_links();
}

void Network::index_links() {
  first_arms_.assign(places_.size() + 1, 0);
  std::vector<Box2> boxes;
  boxes.reserve(links_.size());
  for (const Link& link : links_) {
    ++first_arms_[link.from];
    ++first_arms_[link.to];
    const glm::dvec2 a = places_[link.from];
    const glm::dvec2 b = places_[link.to];
    boxes.push_back(Box2{glm::min(a, b), glm::max(a, b)}.grown(way_of(link).half_width()));
  }
  index_ = BoxIndex(boxes);
  std::inclusive_scan(first_arms_.begin(), first_arms_.end(), first_arms_.begin());
  arms_.resize(2 * links_.size());
  for (auto link = static_cast<uint32_t>(links_.size()); link-- > 0;) {
    arms_[--first_arms_[links_[link].from]] = link;
    arms_[--first_arms_[links_[link].to]] = link;
  }
}

std::vector<Network::Stretch> Network::stretches() const {
  std::vector<Stretch> found;
  for (const Link& link : links_) {
    const bool goes_on = !found.empty() && found.back().way == link.way &&
                         found.back().stations.back() == link.from &&
                         links_at(link.from).size() == 2;
    if (!goes_on) found.push_back({link.way, {link.from}});
    found.back().stations.push_back(link.to);
  }
  return found;
}

double Network::junction_radius(uint32_t station) const {
  JunctionTally tally;
  for (const uint32_t link : links_at(station)) tally.add(way_of(link));
  return tally.level_radius();
}

std::vector<std::pair<uint32_t, double>> Network::walk(std::span<const uint32_t> starts,
                                                       double reach) const {
  using Waiting = std::pair<double, uint32_t>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting;
  for (const uint32_t start : starts) waiting.emplace(0, start);
  std::unordered_set<uint32_t> seen;
  std::vector<std::pair<uint32_t, double>> reached;
  while (!waiting.empty()) {
    const auto [along, station] = waiting.top();
    waiting.pop();
    if (!seen.insert(station).second) continue;
    reached.emplace_back(station, along);
    for (const uint32_t link : links_at(station)) {
      const double next = along + links_[link].length;
      if (next <= reach) waiting.emplace(next, links_[link].beyond(station));
    }
  }
  return reached;
}

bool Network::is_within(uint32_t from, uint32_t to, double reach) const {
  return std::ranges::count(walk({&from, 1}, reach), to, &std::pair<uint32_t, double>::first) > 0;
}

void Network::make_span(uint32_t link, SpanKind span, int layer) {
  const auto [found, is_new] =
      span_parts_.try_emplace({links_[link].way, span, layer}, static_cast<uint32_t>(ways_.size()));
  if (is_new) {
    Way part = way_of(link);
    part.tags.span = span;
    part.tags.layer = layer;
    set_span_tag(span, part.attributes);
    ways_.push_back(std::move(part));
  }
  links_[link].way = found->second;
}

}  // namespace talus
