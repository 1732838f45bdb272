#pragma once

#include <optional>

#include "geometry/survey/survey_lattice.h"
#include "geometry/survey/survey_surface.h"

namespace talus {

/// Where two breaklines run together in plan at different heights, they are the top and foot of a
/// wall. Gives the survey with each foot moved 4 mm out to the low side, or nothing if it has no
/// such wall.
[[nodiscard]] std::optional<Survey> with_walls_parted(const Survey& survey,
                                                      const SurveyLattice& lattice,
                                                      Summary& summary);

}  // namespace talus
