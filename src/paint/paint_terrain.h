#pragma once

#include <filesystem>

#include "paint/paint_data.h"

namespace talus::painting {

/// Replaces the archive's splat and instances layers, redoing only the cells whose heights, rules
/// or data have changed.
Summary paint_terrain(const std::filesystem::path& archive, const Rules& rules,
                      const MeshChoice& meshes, const RunOptions& run);

}  // namespace talus::painting
