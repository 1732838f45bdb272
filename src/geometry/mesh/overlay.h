#pragma once

#include <span>
#include <vector>

#include "geometry/mesh/editable_mesh.h"

namespace talus {

/// Tightens the deviations of a simplified mesh by measuring each face directly against `before`,
/// the original faces. This avoids adding up the errors of many separate removals. `twins` link the
/// edges of `before`, as VertexRemover's do. The mesh must not have been compacted, and no outline
/// may have moved.
void tighten_deviations(EditableMesh& mesh, std::span<const EditableFace> before,
                        std::span<const uint32_t> twins);

}  // namespace talus
