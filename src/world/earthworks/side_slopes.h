#pragma once

#include "world/earthworks/ground_work.h"

namespace talus {

enum class SlopeWork : uint8_t { cut_and_fill, only_cut, only_fill };

/// For each sample, the metres by which the strips' side slopes raise it. Where a cut and a fill
/// have no room between them, both count, which makes a wall.
[[nodiscard]] Grid<float> side_slopes(const GroundPatch& patch,
                                      std::span<const Strip* const> strips,
                                      SlopeWork work = SlopeWork::cut_and_fill);

}  // namespace talus
