#include <algorithm>
#include <glm/geometric.hpp>
#include <map>
#include <optional>
#include <span>

#include "geometry/one_height/open_tin.h"

namespace talus {
namespace {

struct TinCorner {
  uint32_t place = 0;
  int height = 0;
};

/// A face as one of its corners sees it: counter-clockwise from one neighbour to another.
struct TinWedge {
  size_t face = 0;
  size_t corner = 0;
  int height = 0;
  TinCorner from;
  TinCorner to;
};

/// Wedges that follow each other at one height.
struct LevelFan {
  std::vector<TinWedge> wedges;
  /// Where it meets its middle: at the wall's top, or at a place of its own.
  TinCorner middle;

  [[nodiscard]] TinCorner from() const { return wedges.front().from; }
  [[nodiscard]] TinCorner to() const { return wedges.back().to; }
};

/// Sorts them from the highest down, and levels the steps that are only rounding.
void level_low_steps(std::vector<TinWedge>& wedges) {
  constexpr int rounding_steps = 2;
  std::ranges::stable_sort(wedges, std::greater(), &TinWedge::height);
  for (size_t i = 1; i < wedges.size(); ++i) {
    if (wedges[i - 1].height - wedges[i].height <= rounding_steps)
      wedges[i].height = wedges[i - 1].height;
  }
}

/// A ring of wedges that are all at one height has no start, and gives no fan.
std::vector<LevelFan> fans_of(std::span<const TinWedge> wedges) {
  std::vector<LevelFan> fans;
  for (const TinWedge& first : wedges) {
    const auto wedge_where = [&](TinCorner TinWedge::* side, TinCorner neighbour) {
      return std::ranges::find_if(wedges, [&](const TinWedge& wedge) {
        return wedge.height == first.height && (wedge.*side).place == neighbour.place;
      });
    };
    if (wedge_where(&TinWedge::to, first.from) != wedges.end()) continue;
    LevelFan fan{{first}, {}};
    while (fan.wedges.size() < wedges.size()) {
      const auto next = wedge_where(&TinWedge::from, fan.to());
      if (next == wedges.end()) break;
      fan.wedges.push_back(*next);
    }
    fans.push_back(std::move(fan));
  }
  return fans;
}

class WallLeaner {
 public:
  explicit WallLeaner(OpenTin& tin) : tin_(tin) {
    std::vector<bool> is_due = stacked_places(tin);
    const auto is_complete = [&](uint32_t place) { return tin.places[place].is_complete; };
    for (const TinFace& face : tin.faces) {
      if (std::ranges::all_of(face.places, is_complete)) continue;
      for (const uint32_t place : face.places) is_due[place] = false;
    }
    for (size_t face = 0; face < tin.faces.size(); ++face) {
      for (const uint32_t place : tin.faces[face].places) {
        if (is_due[place]) faces_at_[place].push_back(face);
      }
    }
  }

  void lean() {
    while (!faces_at_.empty()) {
      const auto next = faces_at_.extract(faces_at_.begin());
      part(next.key(), next.mapped());
    }
  }

 private:
  [[nodiscard]] glm::i64vec2 at(TinCorner corner) const { return tin_.places[corner.place].at; }

  [[nodiscard]] TinWedge wedge_of(size_t face, uint32_t place) const {
    const TinFace& own = tin_.faces[face];
    const size_t i = std::ranges::find(own.places, place) - own.places.begin();
    const auto corner = [&](size_t j) { return TinCorner{own.places[j % 3], own.heights[j % 3]}; };
    return {face, i, own.heights[i], corner(i + 1), corner(i + 2)};
  }

  void join(const TinWedge& wedge, TinCorner middle) {
    tin_.faces[wedge.face].places[wedge.corner] = middle.place;
    tin_.faces[wedge.face].heights[wedge.corner] = middle.height;
  }

  void part(uint32_t place, std::span<const size_t> faces) {
    std::vector<TinWedge> wedges;
    for (const size_t face : faces) wedges.push_back(wedge_of(face, place));
    level_low_steps(wedges);
    const TinCorner top{place, wedges.front().height};
    for (const TinWedge& wedge : wedges) join(wedge, top);

    std::vector<LevelFan> fans = fans_of(wedges);
    for (LevelFan& fan : fans) {
      fan.middle = middle_for(fan, top);
      for (const TinWedge& wedge : fan.wedges) join(wedge, fan.middle);
    }
    for (const LevelFan& right : fans) {
      for (const LevelFan& left : fans) {
        if (right.to().place == left.from().place) close_gap(top, right, left);
      }
    }
  }

  /// A new place within the fan: a lattice point if one fits, and else a finer one. A fan that is
  /// too thin for any rises to the top.
  TinCorner middle_for(const LevelFan& fan, TinCorner top) {
    const int height = fan.wedges.front().height;
    if (height == top.height) return top;
    const glm::dvec2 apart = glm::normalize(glm::dvec2(at(fan.from()) - at(top))) -
                             glm::normalize(glm::dvec2(at(fan.to()) - at(top)));
    if (apart == glm::dvec2(0)) return top;
    const glm::dvec2 inward = glm::normalize(glm::dvec2(-apart.y, apart.x));
    for (const int64_t unit : {parts_per_step, int64_t{1}}) {
      for (const double steps : {1.0, 2.0, 0.3, 0.1, 0.03, 0.01, 0.003, 4.0, 16.0, 64.0}) {
        const double units = steps * parts_per_step / static_cast<double>(unit);
        TinPlace moved = tin_.places[top.place];
        moved.at += glm::i64vec2(glm::round(inward * units)) * unit;
        if (!fits(fan, at(top), moved.at)) continue;
        moved.is_moved = true;
        tin_.places.push_back(moved);
        return {static_cast<uint32_t>(tin_.places.size() - 1), height};
      }
    }
    return top;
  }

  [[nodiscard]] bool fits(const LevelFan& fan, glm::i64vec2 old, glm::i64vec2 moved) const {
    return surely_turns_left(old, at(fan.from()), moved) &&
           surely_turns_left(old, moved, at(fan.to())) &&
           std::ranges::all_of(fan.wedges, [&](const TinWedge& wedge) {
             return surely_turns_left(moved, at(wedge.from), at(wedge.to));
           });
  }

  /// Fills what has opened between two fans, to the right and the left of the edge that they
  /// shared.
  void close_gap(TinCorner top, const LevelFan& right, const LevelFan& left) {
    const uint16_t material = tin_.faces[left.wedges.front().face].material;
    const bool right_moved = right.middle.place != top.place;
    const bool left_moved = left.middle.place != top.place;
    // Between two lower fans, an edge from the top would stand up as a blade.
    if (right_moved && left_moved &&
        surely_turns_left(at(top), at(right.middle), at(left.middle)) &&
        surely_turns_left(at(right.middle), at(left.from()), at(left.middle))) {
      add_face({top, right.middle, left.middle}, material);
      add_face({right.middle, left.from(), left.middle}, material);
      return;
    }
    if (right_moved) add_face({top, right.middle, right.to()}, material);
    if (left_moved) add_face({top, left.from(), left.middle}, material);
  }

  void add_face(const std::array<TinCorner, 3>& corners, uint16_t material) {
    TinFace face{.material = material};
    for (size_t i = 0; i < 3; ++i) {
      face.places[i] = corners[i].place;
      face.heights[i] = corners[i].height;
      if (const auto due = faces_at_.find(corners[i].place); due != faces_at_.end())
        due->second.push_back(tin_.faces.size());
    }
    tin_.faces.push_back(face);
  }

  OpenTin& tin_;
  /// For the places that are still to be parted.
  std::map<uint32_t, std::vector<size_t>> faces_at_;
};

}  // namespace

std::vector<bool> stacked_places(const OpenTin& tin) {
  std::vector<std::optional<int>> heights(tin.places.size());
  std::vector<bool> is_stacked(tin.places.size());
  for (const TinFace& face : tin.faces) {
    for (size_t i = 0; i < 3; ++i) {
      std::optional<int>& height = heights[face.places[i]];
      if (height && *height != face.heights[i]) is_stacked[face.places[i]] = true;
      height = face.heights[i];
    }
  }
  return is_stacked;
}

int64_t lean_walls(OpenTin& tin) {
  const int64_t before = std::ssize(tin.places);
  WallLeaner(tin).lean();
  return std::ssize(tin.places) - before;
}

}  // namespace talus
