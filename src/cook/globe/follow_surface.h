#pragma once

#include <optional>

#include "geometry/tin/greedy_mesher.h"
#include "geometry/tin/indexed_tin.h"

/// Meshing a tile from the surface that its children make, in its own u and v.
namespace talus::globe {

/// What becomes of a face that is so steep that the tile's coordinates cannot place it exactly.
enum class SheerFaces : uint8_t { held, shifted };

/// The surface's vertices, for a mesher that is to follow it.
[[nodiscard]] SampleField field_of(const IndexedTin& surface, SheerFaces sheer);

struct Distances {
  /// A proven bound.
  double vertical = 0;
  /// The largest that was found when sheer faces may lie a few steps to the side.
  double shifted = 0;
};

/// Refines until the mesh is within `tolerance` of `surface` everywhere, not only at the surface's
/// vertices, or until that stops helping. Nothing if that would take clearly more vertices than the
/// surface has.
[[nodiscard]] std::optional<Distances> follow_surface(GreedyMesher& mesher,
                                                      const IndexedTin& surface, double tolerance,
                                                      SheerFaces sheer);

}  // namespace talus::globe
