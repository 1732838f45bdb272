#pragma once

#include "talus/core/grid.h"

namespace talus::bare_earth {

/// How far each height stands out, in metres; zero for those that do not, which are surely
/// ground. The surface is opened with ever wider windows, and a point stands out if one widening
/// lowers it by more than the hillside's slope can explain. After Pingel, Clarke and McBride
/// (2013), "An improved simple morphological filter for the terrain classification of airborne
/// LIDAR data".
[[nodiscard]] Grid<float> prominences(const Grid<float>& heights, const Grid<float>& slopes);

}  // namespace talus::bare_earth
