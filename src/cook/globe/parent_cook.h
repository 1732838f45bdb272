#pragma once

#include "archive/working_copy.h"
#include "schedule/cells.h"

namespace talus::globe {

/// Makes a tile above the cells from its four children alone. Its error is its distance from them
/// plus their own.
void cook_parent(const WorkingCopy& working_copy, TileKey key, const ChildSummaries& summaries,
                 CellOutput& output);

}  // namespace talus::globe
