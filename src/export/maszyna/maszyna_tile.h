#pragma once

#include "export/maszyna/maszyna_tree.h"

namespace talus {

/// A tile as the simulator reads it: x east, y up and z south, with `origin` at zero.
///
/// Its reader spreads 15 bits over each tile's own square, so only tiles of one level can share a
/// border exactly. Where another level may adjoin, a skirt closes what rounding can open.
[[nodiscard]] Bytes encode_maszyna_tile(const MaszynaTree& tree, const MaszynaTree::Tile& tile,
                                        const glm::dvec2& origin);

}  // namespace talus
