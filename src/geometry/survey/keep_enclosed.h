#pragma once

#include <cstdint>
#include <span>

#include "geometry/survey/survey_mesh.h"

namespace talus {

enum class SurveyRing : uint8_t { outline, boundary, hole };

/// Keeps the triangles that lie in a boundary and in no hole, where a hole does not count against a
/// boundary that lies wholly inside it. The outline serves as a boundary if there are none but such
/// islands. `rings` says what each piece's ring is.
void keep_enclosed(SurveyMesh& mesh, std::span<const SurveyPiece> pieces,
                   std::span<const SurveyRing> rings);

}  // namespace talus
