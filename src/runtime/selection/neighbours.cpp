// How heightfields that stand side by side are made to agree. docs/internals/level-of-detail.md
// gives the reasons.
#include <bit>

#include "runtime/selection/placed_heightfield.h"
#include "runtime/selection/shared_edge.h"

namespace talus {
namespace {

/// True if they drift apart by no more than the slack over the longer grid.
bool same_spacing(const PatchGrid& a, const PatchGrid& b) {
  const glm::dvec2 drift = glm::abs(a.spacing - b.spacing) * glm::dvec2(glm::max(a.quads, b.quads));
  return glm::all(glm::lessThanEqual(drift, a.spacing * seam_slack));
}

struct Seam {
  /// In the first grid's quads.
  Box2 line;
  int shared_lod = 0;
};

/// Nothing unless the grids share an edge, and their samples on it.
std::optional<Seam> seam_between(const PatchGrid& a, const PatchGrid& b) {
  const std::optional<SharedEdge> edge = shared_edge(a, b);
  if (!edge || !same_spacing(a, b)) return std::nullopt;
  const int along = 1 - edge->across;
  const double shift = (b.origin[along] - a.origin[along]) / a.spacing[along];
  if (std::abs(shift - std::round(shift)) > seam_slack) return std::nullopt;
  const auto first = static_cast<int>(std::round(shift));
  const int a_last = a.quads[along];
  const int b_last = first + b.quads[along];

  Seam seam;
  seam.line.low[edge->across] = edge->first_is_before ? a.quads[edge->across] : 0;
  seam.line.high[edge->across] = seam.line.low[edge->across];
  seam.line.low[along] = std::max(first, 0);
  seam.line.high[along] = std::min(a_last, b_last);
  // A lod has a vertex at each multiple of its stride, and one at its grid's end. So the stride
  // must divide the shift, and any end that lies part of the way along the other grid's edge.
  const int lone_end = a_last == b_last ? 0 : std::min(a_last, b_last);
  seam.shared_lod = std::countr_zero(static_cast<unsigned>(first | lone_end));
  return seam;
}

}  // namespace

PatchSeams heightfield_seams(const Terrain& terrain, std::span<const Terrain> neighbours) {
  std::vector<PatchGrid> grids{heightfield_grid(terrain)};
  for (const Terrain& other : neighbours) grids.push_back(heightfield_grid(other));

  // The seams bind every terrain that a chain of them reaches, since all must morph alike.
  PatchSeams seams;
  std::vector<size_t> reached{0};
  std::vector<bool> is_reached(grids.size());
  is_reached[0] = true;
  for (size_t next = 0; next < reached.size(); ++next) {
    const PatchGrid& grid = grids[reached[next]];
    seams.longest_side = std::max({seams.longest_side, grid.quads.x, grid.quads.y});
    for (size_t other = 0; other < grids.size(); ++other) {
      const std::optional<Seam> seam = seam_between(grid, grids[other]);
      if (!seam) continue;
      seams.shared_lod = std::min(seams.shared_lod, seam->shared_lod);
      if (next == 0) seams.lines.push_back(seam->line);
      if (!is_reached[other]) reached.push_back(other);
      is_reached[other] = true;
    }
  }
  return seams;
}

}  // namespace talus
