#pragma once

#include <string>

#include "sources/survey/survey_file.h"

namespace talus {

/// Drops the few points that lie far from all the rest, as a control point at 0, 0 does. `metres`
/// are those of the file's units.
void drop_strays(SurveyFile& file, const glm::dvec2& metres);
void drop_strays(Survey& survey, const std::string& name, Summary& summary);

}  // namespace talus
