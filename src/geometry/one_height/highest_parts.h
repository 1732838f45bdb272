#pragma once

#include <span>
#include <vector>

#include "geometry/one_height/face_tree.h"

namespace talus {

/// Cuts faces along each other's edges, and keeps the highest part at each place. Crossings are
/// rounded to the lattice, which moves an edge by less than a step. The faces must have area.
[[nodiscard]] std::vector<LooseFace> highest_parts(std::span<const LooseFace> faces);

}  // namespace talus
