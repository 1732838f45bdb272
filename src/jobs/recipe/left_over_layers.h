#pragma once

#include <span>

#include "jobs/recipe/step.h"

namespace talus::recipes {

/// In the archives that the steps bake or cook, removes the layers that an earlier run made and no
/// step makes now. Layers that came from elsewhere are kept, with a warning.
void drop_left_over_layers(std::span<const Step> steps, const Ledger& ledger, Summary& summary);

}  // namespace talus::recipes
