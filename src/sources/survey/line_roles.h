#pragma once

#include <span>

#include "sources/survey/survey_file.h"

namespace talus {

/// Gives each line its role: by --lines-are, its format, its layer's or its file's name, or else
/// its heights. A line that has neither heights nor a purpose is left with no role.
void give_line_roles(SurveyFile& file);

/// Whether most of the file's heights are inside the closed line, by a sample of them.
[[nodiscard]] bool encloses_most_of(std::span<const glm::dvec3> ring, const SurveyFile& file);

}  // namespace talus
