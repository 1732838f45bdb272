#pragma once

#include "cook/local/local_plan.h"
#include "core/bytes.h"
#include "geometry/mesh/editable_mesh.h"
#include "schedule/cells.h"

namespace talus {

/// Packs a direction as the two bytes of an OctNormal, the form that an EditableMesh holds.
[[nodiscard]] uint16_t pack_patch_normal(const glm::dvec3& direction);

/// Encodes the mesh as the tile `key`, unless it is empty.
void add_mesh_tile(const EditableMesh& mesh, TileKey key, const LocalPlan& plan,
                   CellOutput& output);

/// Encodes a cell's whole top mesh as the summary that its parent reads. An empty mesh gives no
/// bytes.
[[nodiscard]] Bytes encode_editable_mesh(const EditableMesh& mesh);
/// Throws an Error that gives the cause but no file name.
[[nodiscard]] EditableMesh decode_editable_mesh(ByteView bytes);

}  // namespace talus
