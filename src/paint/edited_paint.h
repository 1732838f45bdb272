#pragma once

#include "archive/working_copy.h"
#include "runtime/heightfield/ground_snapshot.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus::painting {

/// Writes the paint edits on `ground` into the working copy's splatmaps, and stands its instances
/// on the edited ground. No rule is run.
void write_edited_paint(WorkingCopy& working_copy, const GroundSnapshot& ground,
                        const RunOptions& run, Summary& summary);

}  // namespace talus::painting
