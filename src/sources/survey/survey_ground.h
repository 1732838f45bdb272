#pragma once

#include <span>
#include <string>

#include "sources/mesh/mesh_survey.h"
#include "sources/survey/survey_file.h"

namespace talus {

/// Where a file's coordinates lie. It must have some, and its summary gets what was assumed.
[[nodiscard]] MeshPlacement place_survey_file(SurveyFile& file, const std::string& shared_crs);

/// Places the files, whose lines have their roles, and triangulates them together. The first gives
/// the mesh its name and settings. Throws an Error if they cover no area.
[[nodiscard]] SurveyedMesh ground_of_survey(std::span<SurveyFile* const> files,
                                            const std::string& shared_crs);

}  // namespace talus
