#include "vectors/figures/coastline.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>

#include "geometry/coverage/figure.h"
#include "geometry/polygon/clip_line.h"
#include "geometry/polygon/repair.h"

namespace talus {
namespace {

using CoastPath = std::vector<glm::dvec2>;

/// Joins each path to the one that starts where it ends, or else within `gap` metres of there.
void join_coast_paths(std::vector<CoastPath>& paths, double gap) {
  std::vector<Box2> starts;
  for (const CoastPath& path : paths) starts.push_back({path.front(), path.front()});
  const BoxIndex index(starts);
  for (CoastPath& path : paths) {
    while (!path.empty() && path.front() != path.back()) {
      CoastPath* next = nullptr;
      const auto away = [&](const CoastPath& other) {
        return glm::distance(other.front(), path.back());
      };
      for (const uint32_t i : index.touching(Box2{path.back(), path.back()}.grown(gap))) {
        if (paths[i].empty() || &paths[i] == &path) continue;
        if (next == nullptr || away(paths[i]) < away(*next)) next = &paths[i];
      }
      if (next == nullptr) break;
      path.insert(path.end(), next->begin() + (away(*next) == 0 ? 1 : 0), next->end());
      next->clear();
    }
  }
  std::erase_if(paths, [](const CoastPath& path) { return path.empty(); });
}

double length_of(const CoastPath& path) {
  double length = 0;
  for (size_t i = 1; i < path.size(); ++i) length += glm::distance(path[i - 1], path[i]);
  return length;
}

/// Where two paths start at one place or end at one, a mapper has drawn one the wrong way round.
/// Turns the shortest such path, and returns whether there was one.
bool turn_stray_path(std::vector<CoastPath>& paths) {
  std::map<std::tuple<bool, double, double>, CoastPath*> ends;
  CoastPath* stray = nullptr;
  for (CoastPath& path : paths) {
    for (const bool is_start : {true, false}) {
      const glm::dvec2 end = is_start ? path.front() : path.back();
      const auto [other, is_new] = ends.try_emplace({is_start, end.x, end.y}, &path);
      for (CoastPath* clash : {&path, other->second}) {
        if (!is_new && (stray == nullptr || length_of(*clash) < length_of(*stray))) stray = clash;
      }
    }
  }
  if (stray != nullptr) std::ranges::reverse(*stray);
  return stray != nullptr;
}

/// Leads the loose ends of a path out of the box, to its left. False if it has none in there.
bool lead_out(CoastPath& path, const Box2& box) {
  const bool loose_start = box.contains(path.front());
  const bool loose_end = box.contains(path.back());
  const glm::dvec2 ahead = glm::normalize(path.back() - path.front());
  const glm::dvec2 out = 2 * glm::length(box.size()) * glm::dvec2(-ahead.y, ahead.x);
  if (loose_start) path.insert(path.begin(), path.front() + out);
  if (loose_end) path.push_back(path.back() + out);
  return loose_start || loose_end;
}

/// Metres anticlockwise round the box from its south-west corner, to a point on its rim.
double round_the_rim(const Box2& box, glm::dvec2 point) {
  const glm::dvec2 size = box.size();
  const glm::dvec2 from = point - box.low;
  const bool is_south_or_east =
      std::min(from.y, size.x - from.x) <= std::min(from.x, size.y - from.y);
  return is_south_or_east ? from.x + from.y : 2 * (size.x + size.y) - from.x - from.y;
}

/// Closes paths that run from rim to rim, by going on anticlockwise to the next one's start.
std::vector<Polygon> close_along_rim(const std::vector<CoastPath>& pieces, const Box2& box) {
  const std::array<glm::dvec2, 4> corners{
      {box.low, {box.high.x, box.low.y}, box.high, {box.low.x, box.high.y}}};
  const double rim = 2 * (box.size().x + box.size().y);
  std::multimap<double, const CoastPath*> waiting;
  for (const CoastPath& piece : pieces) waiting.emplace(round_the_rim(box, piece.front()), &piece);
  std::vector<Polygon> polygons;
  while (!waiting.empty()) {
    Ring ring;
    const auto first = waiting.begin();
    auto at = first;
    do {
      ring.insert(ring.end(), at->second->begin(), at->second->end());
      if (at != first) waiting.erase(at);
      const double from = round_the_rim(box, ring.back());
      at = waiting.lower_bound(from);
      const double to = at == waiting.end() ? first->first + rim : at->first;
      if (at == waiting.end()) at = first;
      for (size_t i = 0; i < 2 * corners.size(); ++i) {
        const double corner = round_the_rim(box, corners[i % 4]) + (i < 4 ? 0 : rim);
        if (corner > from && corner < to) ring.push_back(corners[i % 4]);
      }
    } while (at != first);
    waiting.erase(first);
    if (ring.size() >= 3) polygons.push_back({{std::move(ring)}});
  }
  return polygons;
}

/// Adds the parts of a path that is not wholly inside the box, each from rim to rim.
void add_pieces(CoastPath path, const Box2& box, std::vector<CoastPath>& pieces) {
  if (path.front() == path.back()) {
    path.pop_back();
    std::ranges::rotate(path, std::ranges::find_if(path, [&](auto p) { return !box.contains(p); }));
    path.push_back(path.front());
  }
  for (CoastPath& piece : clip_line<glm::dvec2>(path, box)) pieces.push_back(std::move(piece));
}

}  // namespace

void Coastline::add(const Feature& feature) {
  std::ranges::copy(feature.lines, std::back_inserter(lines_));
  for (const Polygon& polygon : feature.polygons) {
    lines_.push_back(polygon.rings[0]);
    lines_.back().push_back(polygon.rings[0][0]);
  }
}

std::vector<Polygon> Coastline::side(FeatureChoice::CoastSide side, const Box2& box,
                                     Summary& summary) const {
  constexpr double widest_gap = 300;
  std::vector<CoastPath> paths = lines_;
  constexpr int most_turned = 100;
  join_coast_paths(paths, 0);
  for (int turned = 0; turned < most_turned && turn_stray_path(paths); ++turned)
    join_coast_paths(paths, 0);
  join_coast_paths(paths, widest_gap);

  // From here on, the wanted side is on the left.
  std::vector<CoastPath> pieces;
  std::vector<Ring> rings;
  for (CoastPath& path : paths) {
    if (side == FeatureChoice::CoastSide::sea) std::ranges::reverse(path);
    const bool is_closed = path.front() == path.back();
    if (is_closed && std::ranges::all_of(path, [&](glm::dvec2 p) { return box.contains(p); })) {
      if (path.size() > 3) rings.emplace_back(path.begin(), path.end() - 1);
      continue;
    }
    if (!is_closed && lead_out(path, box)) {
      summary.note(
          "The coastline breaks off near the terrain, so the sea is known only off the part that "
          "is mapped. A larger extract has the rest.");
    }
    add_pieces(std::move(path), box, pieces);
  }

  std::vector<Polygon> polygons = close_along_rim(pieces, box);
  std::ranges::sort(rings, std::greater(), [](const Ring& r) { return std::abs(signed_area(r)); });
  if (pieces.empty() && !rings.empty() && signed_area(rings[0]) < 0)
    polygons.push_back({{{box.low, {box.high.x, box.low.y}, box.high, {box.low.x, box.high.y}}}});
  std::vector<Figure> outlines;
  for (const Polygon& polygon : polygons) outlines.push_back(Figure::area(polygon.rings));
  for (Ring& ring : rings) {
    if (signed_area(ring) > 0) {
      polygons.push_back({{std::move(ring)}});
      outlines.push_back(Figure::area(polygons.back().rings));
      continue;
    }
    size_t around = outlines.size();
    while (around > 0 && !outlines[around - 1].encloses(ring[0])) --around;
    if (around > 0) polygons[around - 1].rings.push_back(std::move(ring));
  }
  return polygons.empty() ? polygons : repair_polygons(polygons);
}

}  // namespace talus
