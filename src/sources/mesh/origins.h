#pragma once

#include <span>
#include <vector>

#include "sources/mesh/mesh_survey.h"

namespace talus {

/// The metres to move each mesh by, from the table of offsets or else by snapping its origin.
/// Reports the mismatch between neighbours before and after, and throws an Error if a snap would
/// make it worse. Each mesh must have a placement; `view.for_each` must be set.
[[nodiscard]] std::vector<glm::dvec3> plan_moves(std::span<const SurveyedMesh> meshes,
                                                 const MeshView& view, Summary& summary);

}  // namespace talus
