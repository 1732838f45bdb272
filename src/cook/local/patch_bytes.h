#pragma once

#include "cook/local/local_plan.h"
#include "core/bytes.h"
#include "geometry/mesh/mesh_patch.h"
#include "schedule/cells.h"

namespace talus {

/// An OctNormal's two bytes, as a MeshPatch holds them.
[[nodiscard]] uint16_t pack_patch_normal(const glm::dvec3& direction);

/// Encodes the patch as the tile `key`, unless it is empty.
void add_patch_tile(const MeshPatch& patch, TileKey key, const LocalPlan& plan, CellOutput& output);

/// A cell's summary is its top patch, whole. That of an empty patch is empty.
[[nodiscard]] Bytes encode_patch(const MeshPatch& patch);
/// Throws an Error that gives the cause but no file name.
[[nodiscard]] MeshPatch decode_patch(ByteView bytes);

}  // namespace talus
