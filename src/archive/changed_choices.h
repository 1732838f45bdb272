#pragma once

#include <string>
#include <string_view>

#include "talus/formats/terrain_table.h"

namespace talus {

/// The keys in which `options` differs from the layer's LayerInfo::options, as in "blend, nodata".
/// Every tile depends on them. Empty if none does, or if the table has no such layer yet.
[[nodiscard]] std::string changed_choices(const TerrainTable& table, Layer layer,
                                          std::string_view options);

}  // namespace talus
