#pragma once

#include <span>
#include <vector>

#include "geometry/mesh/editable_mesh.h"

namespace talus {

/// Lowers the deviations of a mesh that has lost vertices, by laying each face over `before`, the
/// faces that it had at first. Many removals then count as one, and their gaps no longer add up.
///
/// `twins` link the edges of `before`, as VertexRemover's do. The mesh must not have been
/// compacted, and no outline may have moved.
void tighten_deviations(EditableMesh& mesh, std::span<const EditableFace> before,
                        std::span<const uint32_t> twins);

}  // namespace talus
