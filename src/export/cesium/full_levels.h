#pragma once

#include "formats/layer_json.h"

namespace talus {

/// `stored`, and at each of its levels every tile of the globe that reaches into `extent`, which is
/// in degrees and may pass 180. No tile is listed twice.
[[nodiscard]] Availability with_full_levels(const Availability& stored, const Box2& extent);

}  // namespace talus
