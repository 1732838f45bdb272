#pragma once

#include "core/bytes.h"
#include "talus/runtime/edits.h"

namespace talus {

/// What to do with edits that `talus edit` has made part of the stored ground already. Whoever may
/// save over their file must refuse, since the next save would lack them.
enum class WrittenEdits : uint8_t { refuse, pass_over };

/// As TerrainEditor::load.
SampleBox load_saved_edits(const Terrain& terrain, ByteView saved, WrittenEdits written);

}  // namespace talus
