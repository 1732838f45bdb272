#pragma once

#include "talus/formats/terrain_table.h"

namespace talus {

/// The rules that this version makes a layer by. Raise a number when the layer's results change:
/// tiles made by older rules still open, but are reported as stale and remade by the next run.
[[nodiscard]] constexpr int current_rules(Layer /*layer*/) { return 1; }

/// Whether running the layer's command again would change it, even from the same sources.
[[nodiscard]] inline bool is_stale(Layer layer, const LayerInfo& info) {
  // Rules 0 are another program's.
  return info.stale || (info.rules != 0 && info.rules < current_rules(layer));
}

}  // namespace talus
