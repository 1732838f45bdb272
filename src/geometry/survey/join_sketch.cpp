#include "geometry/survey/join_sketch.h"

#include <algorithm>
#include <tuple>

#include "core/fail.h"
#include "geometry/polygon/snap_round.h"
#include "geometry/survey/rect_tree.h"
#include "geometry/survey/work_allowance.h"

namespace talus {
namespace {

constexpr size_t most_survey_crossings = 5'000'000;

/// The heights given for one place.
struct HeightClaims {
  void add(double height, int claim_rank) {
    if (claim_rank > rank) {
      rank = claim_rank;
      low = high = height;
    } else if (claim_rank == rank) {
      low = std::min(low, height);
      high = std::max(high, height);
    }
    lowest = std::min(lowest, static_cast<float>(height));
    highest = std::max(highest, static_cast<float>(height));
  }

  /// Of the claims of the highest rank.
  double low = 0;
  double high = 0;
  float lowest = INFINITY;
  float highest = -INFINITY;
  int rank = -1;
};

int rank_of_kind(SurveyEdge kind) { return 2 * static_cast<int>(kind); }

void sort_places(std::vector<glm::ivec2>& places) {
  // Of two points, the coordinate with the highest differing bit decides the Z-order.
  std::ranges::sort(places, [](glm::ivec2 a, glm::ivec2 b) {
    const int x = a.x ^ b.x;
    const int y = a.y ^ b.y;
    return y < x && y < (x ^ y) ? a.x < b.x : a.y < b.y;
  });
  places.erase(std::unique(places.begin(), places.end()), places.end());
}

/// Puts the strokes in one order and direction, and drops exact copies that are part of no ring.
void sort_strokes(std::vector<SurveyStroke>& strokes) {
  for (SurveyStroke& stroke : strokes) {
    if (z_order_of(stroke.to.place) < z_order_of(stroke.from.place)) {
      std::swap(stroke.from, stroke.to);
    }
  }
  const auto key = [](const SurveyStroke& s) {
    return std::tie(s.from.place.x, s.from.place.y, s.to.place.x, s.to.place.y, s.from.height,
                    s.to.height, s.kind, s.ring);
  };
  std::ranges::sort(strokes, {}, key);
  const auto copies = std::ranges::unique(strokes, [&](const auto& a, const auto& b) {
    return a.ring == no_index && key(a) == key(b);
  });
  strokes.erase(copies.begin(), copies.end());
}

std::vector<glm::ivec2> crossings_of(const std::vector<SurveyStroke>& strokes) {
  std::vector<LatticeRect> rects;
  for (const SurveyStroke& s : strokes) rects.push_back(rect_between(s.from.place, s.to.place));
  const RectTree tree(rects);
  WorkAllowance allowance(strokes.size());
  std::vector<glm::ivec2> crossings;
  std::vector<uint32_t> others;
  for (uint32_t i = 0; i < strokes.size(); ++i) {
    tree.along(strokes[i].from.place, strokes[i].to.place, 0, others);
    allowance.spend(others.size());
    for (const uint32_t other : others) {
      if (other <= i) continue;
      if (const auto place = lattice_crossing(strokes[i], strokes[other])) {
        crossings.push_back(*place);
      }
    }
    if (crossings.size() > most_survey_crossings) {
      fail(
          "the survey's lines cross more than {} times. Leave out the layers that are not ground, "
          "such as hatching.",
          most_survey_crossings);
    }
  }
  sort_places(crossings);
  return crossings;
}

class SketchJoiner {
 public:
  explicit SketchJoiner(const SurveySketch& sketch) {
    std::vector<glm::ivec2>& places = result_.mesh.places;
    places = crossings_of(sketch.strokes);
    result_.conflicts.crossings = std::ssize(places);
    for (const SurveyMark& mark : sketch.marks) places.push_back(mark.place);
    for (const SurveyStroke& stroke : sketch.strokes) {
      places.insert(places.end(), {stroke.from.place, stroke.to.place});
    }
    sort_places(places);
    for (const glm::ivec2 place : places) keys_.push_back(z_order_of(place));
    claims_.resize(places.size());
    add_marks(sketch);
    if (!sketch.strokes.empty()) add_strokes(sketch.strokes);
  }

  JoinedSketch finish() && {
    settle_heights();
    claims_ = std::vector<HeightClaims>();
    keys_ = std::vector<uint64_t>();
    result_.mesh.triangulate(pieces_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] uint32_t vertex_at(glm::ivec2 place) const {
    return static_cast<uint32_t>(std::ranges::lower_bound(keys_, z_order_of(place)) -
                                 keys_.begin());
  }

  void add_marks(const SurveySketch& sketch) {
    const int rank =
        rank_of_kind(sketch.marks_are_final ? SurveyEdge::breakline : SurveyEdge::outline) + 1;
    for (const SurveyMark& mark : sketch.marks) {
      HeightClaims& claims = claims_[vertex_at(mark.place)];
      if (claims.rank == rank) ++result_.conflicts.repeated_points;
      claims.add(mark.height, rank);
    }
  }

  // Rounded so, no piece crosses another or passes through a vertex.
  void add_strokes(const std::vector<SurveyStroke>& strokes) {
    const SnapRounder rounder(result_.mesh.places, 1);
    WorkAllowance allowance(keys_.size());
    std::vector<glm::ivec2> route;
    for (const SurveyStroke& stroke : strokes) {
      route.assign(1, stroke.from.place);
      rounder.route(2 * stroke.from.place, 2 * stroke.to.place, route);
      allowance.spend(10 * route.size());
      uint32_t before = no_index;
      for (const glm::ivec2 place : route) {
        const uint32_t vertex = vertex_at(place);
        claims_[vertex].add(stroke.height_near(place), rank_of_kind(stroke.kind));
        if (before != no_index) {
          pieces_.push_back({before, vertex, stroke.kind, stroke.ring});
          if (stroke.ring != no_index) result_.ring_pieces.push_back(pieces_.back());
        }
        before = vertex;
      }
    }
  }

  void settle_heights() {
    SurveyConflicts& conflicts = result_.conflicts;
    for (size_t vertex = 0; vertex < claims_.size(); ++vertex) {
      const HeightClaims& claims = claims_[vertex];
      result_.mesh.heights.push_back((claims.low + claims.high) / 2);
      const double difference = claims.highest - claims.lowest;
      if (difference <= survey_conflict) continue;
      ++conflicts.places;
      if (difference <= conflicts.worst_difference) continue;
      conflicts.worst_difference = difference;
      conflicts.worst_place = result_.mesh.places[vertex];
    }
  }

  JoinedSketch result_;
  std::vector<uint64_t> keys_;
  std::vector<HeightClaims> claims_;
  std::vector<SurveyPiece> pieces_;
};

}  // namespace

std::optional<glm::ivec2> lattice_crossing(const SurveyStroke& one, const SurveyStroke& other) {
  const auto opposed = [](int64_t u, int64_t v) { return (u < 0 && v > 0) || (u > 0 && v < 0); };
  const glm::ivec2 a = one.from.place;
  const glm::ivec2 b = one.to.place;
  const int64_t before = twice_area(other.from.place, other.to.place, a);
  const int64_t after = twice_area(other.from.place, other.to.place, b);
  if (!opposed(before, after) ||
      !opposed(twice_area(a, b, other.from.place), twice_area(a, b, other.to.place))) {
    return std::nullopt;
  }
  __extension__ using Wide = __int128;
  const Wide weight_a = std::abs(after);
  const Wide weight_b = std::abs(before);
  const auto between = [&](int u, int v) {
    const Wide total = weight_a + weight_b;
    return static_cast<int>((2 * (weight_a * u + weight_b * v) + total) / (2 * total));
  };
  return glm::ivec2(between(a.x, b.x), between(a.y, b.y));
}

JoinedSketch join_sketch(SurveySketch sketch) {
  sort_strokes(sketch.strokes);
  SketchJoiner joiner(sketch);
  sketch = {};
  return std::move(joiner).finish();
}

}  // namespace talus
