#pragma once

#include "geometry/bare_earth/blocks.h"

namespace talus::bare_earth {

/// The general slope around each square of `range`. It is a median over about 30 m, so walls, trees
/// and single cliffs add nothing to it.
[[nodiscard]] Grid<glm::vec2> hillside_gradients(const BlockWindow& blocks,
                                                 const SquareRange& range);

}  // namespace talus::bare_earth
