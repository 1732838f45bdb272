#pragma once

#include "talus/runtime/view.h"

namespace talus {

/// Throws an Error unless something can be selected for the view.
void check_view(const View& view);

/// Throws an Error unless a patch can have this many quads along its side.
void check_patch_quads(int patch_quads);

}  // namespace talus
