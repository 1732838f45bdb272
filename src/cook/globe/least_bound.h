#pragma once

#include "sources/stack/source_stack.h"

namespace talus::globe {

/// Calls SourceStack::require_bound with what the globe's tiles can hold. It reads a raster only if
/// its bound is unusually fine.
void require_reachable_bounds(SourceStack& stack, Summary& summary);

}  // namespace talus::globe
