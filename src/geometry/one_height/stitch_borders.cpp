#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "core/rounding.h"
#include "geometry/one_height/open_tin.h"

namespace talus {
namespace {

/// The places on the lines of a grid, in order along each line.
class BorderPlaces {
 public:
  BorderPlaces(std::span<const TinPlace> places, int64_t cell) : cell_(cell) {
    for (uint32_t i = 0; i < places.size(); ++i) {
      for (int axis = 0; axis < 2; ++axis) {
        if (is_on_line(places[i], axis)) lines_[axis].emplace_back(order(places[i], axis), i);
      }
    }
    for (std::vector<Entry>& line : lines_) std::ranges::sort(line);
  }

  /// The middle one of those between the two, if they are on one line and there are any.
  [[nodiscard]] std::optional<uint32_t> between(const TinPlace& a, const TinPlace& b) const {
    const int axis = a.key.x == b.key.x ? 0 : 1;
    if (a.key[axis] != b.key[axis] || !is_on_line(a, axis) || b.is_moved) return std::nullopt;
    const auto [low, high] = std::minmax({order(a, axis), order(b, axis)});
    const auto first = std::ranges::upper_bound(lines_[axis], low, {}, &Entry::first);
    const auto last = std::ranges::lower_bound(lines_[axis], high, {}, &Entry::first);
    if (first >= last) return std::nullopt;
    return first[(last - first) / 2].second;
  }

 private:
  using Order = std::pair<int64_t, int64_t>;
  using Entry = std::pair<Order, uint32_t>;

  static Order order(const TinPlace& place, int axis) {
    return {place.key[axis], place.key[1 - axis]};
  }
  [[nodiscard]] bool is_on_line(const TinPlace& place, int axis) const {
    return !place.is_moved && place.key[axis] % cell_ == 0;
  }

  int64_t cell_;
  std::array<std::vector<Entry>, 2> lines_;
};

int height_on_edge(const OpenTin& tin, const TinFace& face, size_t edge, uint32_t place) {
  const size_t next = (edge + 1) % 3;
  const auto reach = [&](uint32_t to) {
    const glm::i64vec2 way = tin.places[to].key - tin.places[face.places[edge]].key;
    return static_cast<double>(way.x + way.y);
  };
  const double rise = face.heights[next] - face.heights[edge];
  return face.heights[edge] + nearest_int(rise * reach(place) / reach(face.places[next]));
}

using DirectedEdges = std::map<std::pair<uint32_t, uint32_t>, size_t>;

/// The faces of the edges that start at a corner of one of `chosen`.
DirectedEdges edges_from(const OpenTin& tin, std::span<const size_t> chosen) {
  std::vector<bool> is_near(tin.places.size());
  for (const size_t face : chosen) {
    for (const uint32_t place : tin.faces[face].places) is_near[place] = true;
  }
  DirectedEdges edges;
  for (size_t face = 0; face < tin.faces.size(); ++face) {
    const auto& places = tin.faces[face].places;
    for (size_t i = 0; i < 3; ++i) {
      if (is_near[places[i]]) edges[{places[i], places[(i + 1) % 3]}] = face;
    }
  }
  return edges;
}

/// The face's places, from the start of its longest edge.
std::array<uint32_t, 3> from_longest_edge(const OpenTin& tin, const TinFace& face) {
  const auto length = [&](size_t i) {
    const glm::dvec2 way(tin.places[face.places[(i + 1) % 3]].at - tin.places[face.places[i]].at);
    return way.x * way.x + way.y * way.y;
  };
  const size_t first = std::ranges::max({size_t{0}, size_t{1}, size_t{2}}, {}, length);
  return {face.places[first], face.places[(first + 1) % 3], face.places[(first + 2) % 3]};
}

/// False if there was nothing to do.
bool unfold_once(OpenTin& tin) {
  std::vector<size_t> folded;
  for (size_t face = 0; face < tin.faces.size(); ++face) {
    if (!is_face_up(tin, tin.faces[face])) folded.push_back(face);
  }
  const DirectedEdges edges = edges_from(tin, folded);
  enum Fate : uint8_t { kept, flipped, dropped };
  std::vector<Fate> fates(tin.faces.size(), kept);
  const auto replace = [&](size_t face, const std::array<uint32_t, 3>& places) {
    fates[face] = flipped;
    tin.faces[face].places = places;
    for (size_t i = 0; i < 3; ++i) tin.faces[face].heights[i] = tin.places[places[i]].height;
  };
  for (const size_t face : folded) {
    const auto [a, b, c] = from_longest_edge(tin, tin.faces[face]);
    if (fates[face] != kept || !tin.places[a].is_complete || !tin.places[b].is_complete) continue;
    const auto across = edges.find({b, a});
    if (across == edges.end()) {
      fates[face] = dropped;
    } else if (fates[across->second] == kept) {
      const auto [p, q, r] = tin.faces[across->second].places;
      const uint32_t d = p ^ q ^ r ^ a ^ b;
      replace(face, {a, d, c});
      replace(across->second, {d, b, c});
    }
  }
  std::erase_if(tin.faces,
                [&](const TinFace& face) { return fates[&face - tin.faces.data()] == dropped; });
  return std::ranges::any_of(fates, [](Fate fate) { return fate != kept; });
}

}  // namespace

void stitch_borders(OpenTin& tin, int64_t cell, bool closes_gaps) {
  const BorderPlaces borders(tin.places, cell);
  for (size_t face = 0; face < tin.faces.size(); ++face) {
    for (size_t edge = 0; edge < 3;) {
      TinFace rest = tin.faces[face];
      const size_t next = (edge + 1) % 3;
      const auto middle =
          borders.between(tin.places[rest.places[edge]], tin.places[rest.places[next]]);
      if (!middle) {
        ++edge;
        continue;
      }
      const int height =
          closes_gaps ? tin.places[*middle].height : height_on_edge(tin, rest, edge, *middle);
      tin.faces[face].places[next] = rest.places[edge] = *middle;
      tin.faces[face].heights[next] = rest.heights[edge] = height;
      tin.faces.push_back(rest);
    }
  }
}

void unfold_slivers(OpenTin& tin) {
  // A flip may pass the fold on to the next sliver.
  constexpr int most_rounds = 64;
  for (int round = 0; round < most_rounds; ++round) {
    if (!unfold_once(tin)) return;
  }
}

}  // namespace talus
