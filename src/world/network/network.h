#pragma once

#include <map>
#include <span>
#include <vector>

#include "geometry/coverage/figure.h"
#include "world/network/way.h"

namespace talus {

/// Ways as a graph of *stations*, which are points a few metres apart that each get a height, and
/// of the straight *links* between them. It is the same however the ways are split, ordered or
/// directed.
class Network {
 public:
  struct Link {
    /// In the way's own direction.
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t way = 0;
    double length = 0;

    [[nodiscard]] uint32_t beyond(uint32_t station) const { return station == from ? to : from; }
  };
  /// One way's links from one junction or end to the next.
  struct Stretch {
    uint32_t way = 0;
    std::vector<uint32_t> stations;
  };

  Network() = default;
  /// Keeps the links that reach into `area`. Open ways that cross are joined there. `detail` is the
  /// least spacing of stations that the ground can make use of.
  Network(std::vector<Way> ways, const Box2& area, double detail);

  [[nodiscard]] const std::vector<Way>& ways() const { return ways_; }
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  [[nodiscard]] const Way& way_of(const Link& link) const { return ways_[link.way]; }
  [[nodiscard]] const Way& way_of(uint32_t link) const { return way_of(links_[link]); }
  [[nodiscard]] uint32_t station_count() const { return static_cast<uint32_t>(places_.size()); }
  [[nodiscard]] glm::dvec2 place(uint32_t station) const { return places_[station]; }
  /// The numbers of its links, with that of the most important way first.
  [[nodiscard]] std::span<const uint32_t> links_at(uint32_t station) const {
    return std::span(arms_).subspan(first_arms_[station],
                                    first_arms_[station + 1] - first_arms_[station]);
  }
  /// A unit vector from the station along one of its links.
  [[nodiscard]] glm::dvec2 heading(uint32_t station, uint32_t link) const {
    return (places_[links_[link].beyond(station)] - places_[station]) / links_[link].length;
  }
  /// The links whose ways may reach into the box.
  [[nodiscard]] std::vector<uint32_t> links_near(const Box2& box) const {
    return index_.touching(box);
  }
  [[nodiscard]] std::vector<Stretch> stretches() const;

  /// Half the width of the widest way, if three or more of one stage meet here. Else zero.
  [[nodiscard]] double junction_radius(uint32_t station) const;
  /// The stations within `reach` metres of any of `starts` along the links, and how far each is.
  [[nodiscard]] std::vector<std::pair<uint32_t, double>> walk(std::span<const uint32_t> starts,
                                                              double reach) const;
  [[nodiscard]] bool is_within(uint32_t from, uint32_t to, double reach) const;

  /// Makes an open link a bridge or a tunnel. References to ways end here.
  void make_span(uint32_t link, SpanKind span, int layer);

  /// For each station, the height that its line gives it, or NaN.
  std::vector<double> own_heights;
  /// For each station, once its stage is solved.
  std::vector<double> heights;

 private:
  void index_links();

  std::vector<Way> ways_;
  /// The ways that `make_span` has added, by the way that each is a part of, its span and its
  /// layer.
  std::map<std::tuple<uint32_t, SpanKind, int>, uint32_t> span_parts_;
  std::vector<glm::dvec2> places_;
  std::vector<Link> links_;
  std::vector<uint32_t> first_arms_;
  std::vector<uint32_t> arms_;
  BoxIndex index_;
};

}  // namespace talus
