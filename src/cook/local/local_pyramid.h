#pragma once

#include "cook/local/local_plan.h"
#include "schedule/cells.h"
#include "sources/stack/source_stack.h"

namespace talus {

/// Makes the tile `key` and all below it from `ground`, which is in the plan's coordinates.
/// `stack` gives the bounds.
void make_local_cell(TileKey key, const LatticeMesh& ground, const SourceStack& stack,
                     const LocalPlan& plan, CellOutput& output);

/// Makes the tile `key` from its children's summaries.
void make_local_parent(TileKey key, const ChildSummaries& children, const LocalPlan& plan,
                       CellOutput& output);

}  // namespace talus
