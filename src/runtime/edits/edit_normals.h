#pragma once

#include "runtime/heightfield/edit_tree.h"

namespace talus {

/// Sets a finest tile's normals, and their shifts, at the finest samples `turned`. `samples` holds
/// those and one more all round, as far as the terrain reaches.
void set_finest_normals(const HeightfieldLayout& layout, TileKey key, const GridSpan& turned,
                        const SpanGrid<EditedSample>& samples, uint64_t version, EditNode& node);

}  // namespace talus
