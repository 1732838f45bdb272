#include "verify/ranked_surfaces.h"

namespace talus::checks {

RankedSurfaces::RankedSurfaces(std::span<const RankedMesh> meshes, const Box2& box) {
  entries_.reserve(meshes.size());
  for (const RankedMesh& mesh : meshes) entries_.push_back({mesh.rank, Surface(mesh.set, box)});
}

const RankedSurfaces::Entry* RankedSurfaces::owner_of(glm::dvec2 point) const {
  const auto found = std::ranges::find_if(
      entries_, [point](const Entry& entry) { return std::isfinite(entry.surface.top_at(point)); });
  return found == entries_.end() ? nullptr : &*found;
}

bool RankedSurfaces::hide(int rank, glm::dvec2 point, double reach) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return entry.rank < rank && (std::isfinite(entry.surface.top_at(point)) ||
                                 std::isfinite(entry.surface.top_within(point, reach)));
  });
}

bool RankedSurfaces::is_on_rim(glm::dvec2 point, double reach) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return std::isfinite(entry.surface.top_within(point, reach)) &&
           std::ranges::any_of(corners_around(point, reach), [&](glm::dvec2 corner) {
             return std::isinf(entry.surface.top_at(corner));
           });
  });
}

std::array<glm::dvec2, 4> corners_around(glm::dvec2 point, double reach) {
  return {point - reach, point + reach, point + glm::dvec2(reach, -reach),
          point - glm::dvec2(reach, -reach)};
}

}  // namespace talus::checks
