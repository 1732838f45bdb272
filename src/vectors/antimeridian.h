#pragma once

#include "core/feature.h"

namespace talus {

/// Makes longitudes continuous where a line or ring steps more than half way round the globe, so
/// that they pass 180, and closes a ring that circles the globe over the nearer pole. A step of
/// exactly 360 degrees is the edge of the map, and stays. True if anything changed.
bool unwrap_longitudes(Feature& feature);

}  // namespace talus
