#pragma once

#include <functional>

#include "verify/surface.h"

namespace talus::checks {

using Probe = std::function<void(const glm::dvec3&)>;

/// Visits the vertices of `own` in `box`. Faces narrower than `width` are passed over, since a cook
/// may drop them; `metres` is the length of a unit of x and y.
void probe_vertices(const TriangleSet& own, const Box2& box, double width, double metres,
                    const Probe& probe);

/// Visits the points of `own` in `box` at which its distance from `other` can be greatest. Two flat
/// pieces are farthest apart at a corner of their overlap, so the candidates are the vertices of
/// both surfaces and the crossings of their edges. To find missing ground, it also visits points
/// between these, the middles of faces, and points just beyond the outline of `other`.
void probe_closely(const Surface& own, const Surface& other, const Box2& box, double width,
                   double metres, const Probe& probe);

}  // namespace talus::checks
