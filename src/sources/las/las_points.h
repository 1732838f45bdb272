#pragma once

#include <span>

#include "sources/las/las_file.h"
#include "sources/las/las_layout.h"

/// Between points as a LAS file stores them and LasPoint. `stored` has one for each of `points`.
namespace talus {

/// Returns their bounds. Throws an Error if they are not within the header's.
Box3 unpack_las_points(const LasLayout& layout, const uint8_t* stored, std::span<LasPoint> points);

/// Changes nothing but the classes. Throws an Error for one that the format has no room for.
void store_las_classes(const LasLayout& layout, std::span<const LasPoint> points, uint8_t* stored);

}  // namespace talus
