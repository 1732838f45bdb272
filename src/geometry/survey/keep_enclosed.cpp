#include "geometry/survey/keep_enclosed.h"

#include <algorithm>
#include <iterator>
#include <optional>

#include "core/fail.h"
#include "geometry/mesh/buckets.h"

namespace talus {
namespace {

constexpr size_t deepest_survey_rings = 100;

/// Ring numbers in rising order.
using RingSet = std::vector<uint32_t>;

/// The areas into which rings divide a triangulated hull, and the rings round each.
class RingAreas {
 public:
  RingAreas(const SurveyMesh& mesh, std::span<const SurveyPiece> pieces)
      : area_of(mesh.triangle_count(), no_index),
        mesh_(mesh),
        pieces_(
            pieces.size(), mesh.vertex_count(),
            [&](size_t i) { return least(pieces[i].from, pieces[i].to); },
            [&](size_t i) {
              return std::pair(greatest(pieces[i].from, pieces[i].to), pieces[i].ring);
            }) {
    pieces_.sort_each(std::less<>());
    rings_of.emplace_back();
    const auto outer = std::ranges::find(mesh.twins, no_index) - mesh.twins.begin();
    doors_.emplace_back(static_cast<uint32_t>(outer), 0);
    while (!doors_.empty()) {
      const auto [edge, area] = doors_.back();
      doors_.pop_back();
      if (area_of[edge / 3] == no_index) enter(edge, area);
    }
  }

  std::vector<uint32_t> area_of;
  std::vector<RingSet> rings_of;

 private:
  using FarRing = std::pair<uint32_t, uint32_t>;

  [[nodiscard]] std::span<const FarRing> pieces_on(uint32_t edge) const {
    if (mesh_.kinds[edge] == SurveyEdge::loose) return {};
    const uint32_t a = mesh_.from(edge);
    const uint32_t b = mesh_.to(edge);
    return std::ranges::equal_range(pieces_[least(a, b)], greatest(a, b), {}, &FarRing::first);
  }

  void enter(uint32_t door, uint32_t from_area) {
    RingSet rings = rings_of[from_area];
    for (const FarRing& piece : pieces_on(door)) {
      const auto at = std::ranges::lower_bound(rings, piece.second);
      if (at != rings.end() && *at == piece.second) {
        rings.erase(at);
      } else {
        rings.insert(at, piece.second);
      }
    }
    if (rings.size() > deepest_survey_rings) {
      fail(
          "more than {} boundaries and holes lie over one place. If they are contours or "
          "breaklines, give them that role.",
          deepest_survey_rings);
    }
    rings_of.push_back(std::move(rings));
    flood(door / 3, static_cast<uint32_t>(rings_of.size() - 1));
  }

  void flood(uint32_t first, uint32_t area) {
    std::vector<uint32_t> waiting{first};
    area_of[first] = area;
    while (!waiting.empty()) {
      const uint32_t triangle = waiting.back();
      waiting.pop_back();
      for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
        const uint32_t twin = mesh_.twins[edge];
        if (twin == no_index || area_of[twin / 3] != no_index) continue;
        if (pieces_on(edge).empty()) {
          area_of[twin / 3] = area;
          waiting.push_back(twin / 3);
        } else {
          doors_.emplace_back(twin, area);
        }
      }
    }
  }

  const SurveyMesh& mesh_;
  Buckets<FarRing> pieces_;
  std::vector<std::pair<uint32_t, uint32_t>> doors_;
};

RingSet holes_among(RingSet set, std::span<const SurveyRing> rings) {
  std::erase_if(set, [&](uint32_t ring) { return rings[ring] != SurveyRing::hole; });
  return set;
}

/// For each boundary that has an inside, the holes that hold all of it.
std::vector<std::optional<RingSet>> holes_round_boundaries(const RingAreas& areas,
                                                           std::span<const SurveyRing> rings) {
  std::vector<std::optional<RingSet>> result(rings.size());
  for (const RingSet& set : areas.rings_of) {
    const RingSet holes = holes_among(set, rings);
    for (const uint32_t ring : set) {
      if (rings[ring] != SurveyRing::boundary) continue;
      if (!result[ring]) result[ring] = holes;
      std::erase_if(*result[ring],
                    [&](uint32_t hole) { return !std::ranges::binary_search(holes, hole); });
    }
  }
  return result;
}

}  // namespace

void keep_enclosed(SurveyMesh& mesh, std::span<const SurveyPiece> pieces,
                   std::span<const SurveyRing> rings) {
  if (mesh.corners.empty()) return;
  const RingAreas areas(mesh, pieces);
  const std::vector<std::optional<RingSet>> holes_round = holes_round_boundaries(areas, rings);
  const bool is_bounded =
      std::ranges::any_of(holes_round, [](const auto& holes) { return holes && holes->empty(); });

  std::vector<bool> is_ground;
  for (const RingSet& set : areas.rings_of) {
    const RingSet holes = holes_among(set, rings);
    is_ground.push_back(std::ranges::any_of(set, [&](uint32_t ring) {
      if (rings[ring] == SurveyRing::outline) return !is_bounded && holes.empty();
      return holes_round[ring] == holes;
    }));
  }
  std::vector<bool> kept;
  for (const uint32_t area : areas.area_of) kept.push_back(is_ground[area]);
  mesh.keep_only(kept);
}

}  // namespace talus
