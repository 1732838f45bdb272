#pragma once

#include <span>

#include "recipe/steps/ledger.h"

namespace talus::recipes {

/// In the archives that the steps bake or cook, removes the layers that an earlier run made and no
/// step makes now. Layers that came from elsewhere are kept, with a warning.
void drop_left_over_layers(std::span<const Step> steps, const Ledger& ledger, Summary& summary);

/// Removes the layers of these jobs, if earlier runs made them all and `later` steps will make them
/// again. Otherwise it removes nothing, and returns false.
bool drop_layers_to_remake(const std::filesystem::path& archive, std::span<const Layer> jobs,
                           std::span<const Step> later, const Ledger& ledger);

}  // namespace talus::recipes
