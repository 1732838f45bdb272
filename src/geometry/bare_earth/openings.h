#pragma once

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// How far each marked point stands out, in metres; zero for those that do not, which are surely
/// ground. The surface is opened with ever wider windows, and a point stands out if one widening
/// lowers it by more than a gentle slope would. After Pingel, Clarke and McBride (2013), "An
/// improved simple morphological filter for the terrain classification of airborne LIDAR data".
[[nodiscard]] Grid<float> prominences(const LowPoints& points, const Marks& marks);

}  // namespace talus::bare_earth
