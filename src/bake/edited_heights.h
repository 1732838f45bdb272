#pragma once

#include "archive/working_copy.h"
#include "runtime/heightfield/ground_snapshot.h"
#include "talus/core/run_options.h"

namespace talus {

/// Makes again, from their own tiles and the edits on `ground`, the cells that those edits reach
/// and the levels above them. `ground` was opened from `store`, which the working copy is a copy
/// of.
void write_edited_heights(WorkingCopy& working_copy, const TileStore& store,
                          const GroundSnapshot& ground, const RunOptions& run);

}  // namespace talus
