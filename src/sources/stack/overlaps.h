#pragma once

#include "sources/stack/source_stack.h"

namespace talus {

/// Warns of files that others hide wholly, and of overlapping ones whose heights disagree. It
/// judges by a few dozen points of the largest overlaps, and so reads little of a raster.
void warn_of_overlaps(const SourceStack& stack, Summary& summary);

}  // namespace talus
