#pragma once

#include <functional>

#include "core/feature.h"
#include "talus/runtime/terrain.h"
#include "world/earthworks/ground_work.h"

/// Areas, as the strips and faces that shape the ground.
namespace talus {

using LevelAt = std::function<double(glm::dvec2)>;

/// The ground every `step` metres along those parts of the rings that have any, from the lowest to
/// the highest.
[[nodiscard]] std::vector<double> outline_heights(const Polygon& polygon, const Terrain& ground,
                                                  double step);

/// Adds copies of `like` along the rings inside `area`, none longer than `step`.
void add_outline_strips(const Polygon& polygon, const Box2& area, double step, const LevelAt& level,
                        Strip like, std::vector<Strip>& strips);

/// Adds triangles that cover the polygon inside `area`, each within a square of the side `step`.
void add_area_faces(const Polygon& polygon, const Box2& area, double step, const LevelAt& level,
                    std::vector<GroundFace>& faces);

}  // namespace talus
