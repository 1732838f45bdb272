#include "talus/runtime/seams.h"

#include "runtime/selection/shared_edge.h"

namespace talus {
namespace {

/// Metres. A narrower gap is rounding.
constexpr double least_gap = 1e-6;

/// A straight part of a terrain's drawn rim, which runs east or north.
struct RimPart {
  glm::dvec3 from;
  glm::dvec3 to;

  /// Exact at its ends.
  [[nodiscard]] glm::dvec3 at(int along, double place) const {
    if (place >= to[along]) return to;
    return from + (to - from) * ((place - from[along]) / (to[along] - from[along]));
  }
};

std::vector<RimPart> drawn_rim(const SeamSide& side, int across, bool far_side) {
  const int along = 1 - across;
  const int quads = side.selection->options().patch_quads;
  const uint8_t near_edge = across == 0 ? west_edge : south_edge;
  const uint8_t far_edge = across == 0 ? east_edge : north_edge;
  std::vector<RimPart> rim;
  for (const Patch& patch : side.selection->patches_along(far_side ? far_edge : near_edge)) {
    glm::ivec2 v(0);
    v[across] = far_side ? quads : 0;
    glm::dvec3 from = side.vertex(patch, v);
    for (v[along] = 1; v[along] <= quads; ++v[along]) {
      const glm::dvec3 to = side.vertex(patch, v);
      if (to[along] > from[along] && !std::isnan(from.z + to.z)) rim.push_back({from, to});
      from = to;
    }
  }
  return rim;
}

/// Between two parts over the same stretch. Going round `a` forwards and `b` backwards turns the
/// triangles to the lower side, whichever it is.
void fill_between(const RimPart& a, const RimPart& b, std::vector<glm::dvec3>& corners) {
  const double start = a.from.z - b.from.z;
  const double end = a.to.z - b.to.z;
  const bool open_start = std::abs(start) > least_gap;
  const bool open_end = std::abs(end) > least_gap;
  if (open_start && open_end && (start < 0) != (end < 0)) {
    const glm::dvec3 crossing = a.from + (a.to - a.from) * (start / (start - end));
    corners.insert(corners.end(), {a.from, crossing, b.from, crossing, a.to, b.to});
    return;
  }
  if (open_start) corners.insert(corners.end(), {a.from, a.to, b.from});
  if (open_end) corners.insert(corners.end(), {a.to, b.to, b.from});
}

}  // namespace

SeamSide::SeamSide(const HeightStream& stream)
    : selection(&stream.selection()),
      vertex([&stream](const Patch& patch, glm::ivec2 v) { return stream.vertex(patch, v); }) {}

void append_seam(const SeamSide& a, const SeamSide& b, std::vector<glm::dvec3>& corners) {
  const std::optional<SharedEdge> edge = shared_edge(a.selection->grid(), b.selection->grid());
  if (!edge) return;
  const int along = 1 - edge->across;
  std::vector<RimPart> left = drawn_rim(a, edge->across, edge->first_is_before);
  std::vector<RimPart> right = drawn_rim(b, edge->across, !edge->first_is_before);
  // Going north the western terrain is on the left, and going east the northern one is.
  if (edge->first_is_before != (edge->across == 0)) left.swap(right);
  for (auto l = left.begin(), r = right.begin(); l != left.end() && r != right.end();) {
    const double from = std::max(l->from[along], r->from[along]);
    const double to = std::min(l->to[along], r->to[along]);
    if (from < to) {
      fill_between({r->at(along, from), r->at(along, to)}, {l->at(along, from), l->at(along, to)},
                   corners);
    }
    ++(l->to[along] < r->to[along] ? l : r);
  }
}

}  // namespace talus
