#pragma once

#include <vector>

#include "geometry/one_height/face_tree.h"

namespace talus {

/// What is seen of some faces from above. In plan, the result's faces have area, and meet only in
/// whole edges and in corners. Where there was a wall, they meet at different heights. Faces that
/// are clear of walls and overlaps stay as they are.
[[nodiscard]] std::vector<LooseFace> top_faces(std::vector<LooseFace> faces);

}  // namespace talus
