#pragma once

#include <string>
#include <vector>

#include "sources/mesh/mesh_survey.h"

namespace talus {

/// Reads the points and lines of those of `meshes` that gave no faces, and adds a mesh for each
/// survey that they make. The files themselves stay in the list, with their findings and no
/// triangles. Returns how many of them are part of a survey. `view.for_each` must be set.
size_t join_surveys(std::vector<SurveyedMesh>& meshes, bool has_other_ground, const MeshView& view);

/// The CRS that a file without faces gives its points and lines, or empty.
[[nodiscard]] std::string declared_survey_crs(const SurveyedMesh& mesh);

}  // namespace talus
