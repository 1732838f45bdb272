#pragma once

#include "recipe/steps/work.h"

namespace talus {

/// Cooks a recipe's shaped heightfield. In the local frame the tiles keep its holes, and take its
/// paint, or else the materials of the meshes that it was baked from.
Summary cook_shaped(const recipes::ShapedCookWork& work, const std::filesystem::path& output,
                    const RunOptions& run);

}  // namespace talus
