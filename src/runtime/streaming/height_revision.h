#pragma once

#include <memory>

#include "runtime/streaming/buffers.h"

/// Putting edits into a tile's buffers. No stored tile is read for it, so a stream can bring all
/// its tiles to one version within one update, and no crack opens between them.
namespace talus {

/// For a tile that has just been read, and that nobody else has yet.
void add_edits(const Terrain& terrain, const BufferOptions& options, const GroundSnapshot& ground,
               HeldHeights& held);

/// Brings a tile's `edits` up to date in place. Returns a copy with new buffers if any of them
/// changes, and else null.
[[nodiscard]] std::shared_ptr<HeldHeights> revised_heights(const Terrain& terrain,
                                                           const BufferOptions& options,
                                                           const GroundSnapshot& ground,
                                                           const HeldHeights& held);

}  // namespace talus
