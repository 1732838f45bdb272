#include "geometry/survey/part_walls.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "core/plan_cross.h"
#include "geometry/survey/ground_finder.h"
#include "geometry/survey/join_sketch.h"
#include "geometry/survey/work_allowance.h"

namespace talus {
namespace {

// In metres. Lines that lie closer than `wall_gap` may touch once they are rounded.
constexpr double wall_gap = 0.0022;
constexpr double wall_batter = 0.004;
constexpr double least_wall_height = 0.02;
constexpr double least_wall_length = 0.02;

struct WallSide {
  uint32_t line;
  glm::dvec3 from;
  glm::dvec3 to;

  [[nodiscard]] double length() const { return glm::length(glm::dvec2(to - from)); }
  [[nodiscard]] glm::dvec2 direction() const { return glm::dvec2(to - from) / length(); }
  [[nodiscard]] glm::dvec2 left() const { return {-direction().y, direction().x}; }
};

/// A stretch along which one segment lies over another.
struct WallStretch {
  uint32_t foot;
  uint32_t top;
  glm::dvec3 middle;
  double length;
  double height;
  /// How far to the left of the foot the top is drawn.
  double offset;
};

/// Points at one place and height move together, whichever lines they are part of.
using WallKey = std::tuple<int, int, int64_t>;

class WallParter {
 public:
  WallParter(const Survey& survey, const SurveyLattice& lattice)
      : survey_(survey), lattice_(lattice) {
    for (uint32_t number = 0; number < survey.lines.size(); ++number) {
      const SurveyLine& line = survey.lines[number];
      if (line.role == LineRole::contour) continue;
      for (size_t i = 0; i < survey_segment_count(line); ++i) {
        const WallSide side{number, line.points[i], line.points[(i + 1) % line.points.size()]};
        if (std::isnan(side.from.z + side.to.z) || side.length() < least_wall_length) continue;
        sides_.push_back(side);
      }
    }
    find_stretches();
  }

  [[nodiscard]] bool has_walls() const { return !stretches_.empty(); }

  Survey parted(Summary& summary) const {
    const std::map<LinePair, double> leans = top_sides();
    summary.count("survey_walls", std::ssize(leans));
    std::map<uint32_t, int64_t> length_with_top_left;
    for (const WallStretch& stretch : stretches_) {
      const double side = leans.at(lines_of(stretch)) > 0 ? 1 : -1;
      length_with_top_left[stretch.foot] += std::llround(1000 * side * stretch.length);
    }
    std::map<WallKey, std::vector<glm::dvec2>> pushes;
    for (const auto& [foot, length] : length_with_top_left) {
      const glm::dvec2 way = length > 0 ? -sides_[foot].left() : sides_[foot].left();
      pushes[key_of(sides_[foot].from)].push_back(way);
      pushes[key_of(sides_[foot].to)].push_back(way);
    }
    std::map<WallKey, glm::dvec3> moves;
    for (const auto& [key, ways] : pushes) moves[key] = glm::dvec3(mitred(ways), 0);
    return moved(survey_, moves);
  }

 private:
  using LinePair = std::pair<uint32_t, uint32_t>;

  [[nodiscard]] glm::ivec2 place_of(const glm::dvec3& point) const {
    return lattice_.mark_of(point).place;
  }
  [[nodiscard]] WallKey key_of(const glm::dvec3& point) const {
    const SurveyMark mark = lattice_.mark_of(point);
    return {mark.place.x, mark.place.y, std::llround(mark.height)};
  }
  [[nodiscard]] LinePair lines_of(const WallStretch& stretch) const {
    return {sides_[stretch.foot].line, sides_[stretch.top].line};
  }

  void find_stretches() {
    std::vector<LatticeRect> rects;
    for (const WallSide& side : sides_) {
      rects.push_back(rect_between(place_of(side.from), place_of(side.to)));
    }
    const RectTree tree(rects);
    WorkAllowance allowance(sides_.size());
    std::vector<uint32_t> tops;
    for (uint32_t foot = 0; foot < sides_.size(); ++foot) {
      tree.along(place_of(sides_[foot].from), place_of(sides_[foot].to), 4, tops);
      std::ranges::sort(tops);
      const size_t count = stretches_.size();
      for (const uint32_t top : tops) add_stretch(foot, top);
      allowance.spend(5 * tops.size() + 200 * (stretches_.size() - count));
    }
  }

  void add_stretch(uint32_t foot, uint32_t top) {
    const WallSide& low = sides_[foot];
    const WallSide& high = sides_[top];
    const glm::dvec2 direction = low.direction();
    const double start = glm::dot(glm::dvec2(high.from - low.from), direction);
    const double end = glm::dot(glm::dvec2(high.to - low.from), direction);
    const double first = std::max(0.0, std::min(start, end));
    const double last = std::min(low.length(), std::max(start, end));
    if (last - first < least_wall_length) return;
    const auto foot_at = [&](double along) {
      return glm::mix(low.from, low.to, along / low.length());
    };
    glm::dvec3 mean(0);
    for (const double along : {first, last}) {
      const glm::dvec3 up =
          glm::mix(high.from, high.to, (along - start) / (end - start)) - foot_at(along);
      if (glm::length(glm::dvec2(up)) > wall_gap) return;
      mean += up / 2.0;
    }
    if (mean.z < least_wall_height) return;
    stretches_.push_back({foot, top, foot_at((first + last) / 2), last - first, mean.z,
                          plan_cross(direction, mean)});
  }

  /// The ground with one line half-way up each wall, from which it rises on one side and falls on
  /// the other.
  [[nodiscard]] SurveyMesh ground_without_walls() const {
    std::map<WallKey, glm::dvec3> moves;
    for (const WallStretch& stretch : stretches_) {
      for (const glm::dvec3& end : {sides_[stretch.foot].from, sides_[stretch.foot].to}) {
        double& lift = moves.try_emplace(key_of(end), 0.0).first->second.z;
        lift = std::max(lift, stretch.height / 2);
      }
    }
    for (const WallStretch& stretch : stretches_) {
      for (const glm::dvec3& end : {sides_[stretch.top].from, sides_[stretch.top].to}) {
        moves.try_emplace(key_of(end), 0, 0, NAN);
      }
    }
    return join_sketch(lattice_.lay(moved(survey_, moves)).measured).mesh;
  }

  /// For each wall, a number that is positive if its high side is to the left of its foot.
  [[nodiscard]] std::map<LinePair, double> top_sides() const {
    constexpr double deliberate_offset = 0.0006;
    constexpr double beside = 0.05;
    const SurveyMesh ground = ground_without_walls();
    const GroundFinder finder(ground);
    struct Votes {
      double length = 0;
      double offset = 0;
      double rise = 0;
    };
    std::map<LinePair, Votes> votes;
    for (const WallStretch& stretch : stretches_) {
      Votes& own = votes[lines_of(stretch)];
      own.length += stretch.length;
      own.offset += stretch.length * stretch.offset;
      if (ground.corners.empty()) continue;
      for (const double way : {1.0, -1.0}) {
        const glm::dvec3 step(way * beside * sides_[stretch.foot].left(), 0);
        const GroundFinder::Reading reading = finder.at(place_of(stretch.middle + step));
        const double half_way = 1000 * (stretch.middle.z + stretch.height / 2);
        if (reading.distance == 0) own.rise += way * stretch.length * (reading.height - half_way);
      }
    }
    std::map<LinePair, double> leans;
    for (const auto& [lines, own] : votes) {
      leans[lines] = std::abs(own.offset) > deliberate_offset * own.length ? own.offset : own.rise;
    }
    return leans;
  }

  static glm::dvec2 mitred(const std::vector<glm::dvec2>& ways) {
    glm::dvec2 sum(0);
    for (const glm::dvec2& way : ways) sum += way;
    if (glm::length(sum) < 1e-6) return glm::dvec2(0);
    const glm::dvec2 direction = glm::normalize(sum);
    double cosine = 1;
    for (const glm::dvec2& way : ways) cosine = std::min(cosine, glm::dot(way, direction));
    return direction * wall_batter / std::max(cosine, 0.3);
  }

  [[nodiscard]] Survey moved(Survey survey, const std::map<WallKey, glm::dvec3>& moves) const {
    const auto move_all = [&](std::vector<glm::dvec3>& points) {
      for (glm::dvec3& point : points) {
        if (std::isnan(point.z)) continue;
        const auto found = moves.find(key_of(point));
        if (found != moves.end()) point += found->second;
      }
    };
    move_all(survey.points);
    for (SurveyLine& line : survey.lines) move_all(line.points);
    return survey;
  }

  const Survey& survey_;
  const SurveyLattice& lattice_;
  std::vector<WallSide> sides_;
  std::vector<WallStretch> stretches_;
};

}  // namespace

std::optional<Survey> with_walls_parted(const Survey& survey, const SurveyLattice& lattice,
                                        Summary& summary) {
  const WallParter parter(survey, lattice);
  if (!parter.has_walls()) return std::nullopt;
  return parter.parted(summary);
}

}  // namespace talus
