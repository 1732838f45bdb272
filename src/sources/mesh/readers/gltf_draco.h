#pragma once

#include "sources/mesh/readers/gltf_data.h"

namespace talus {

/// Decodes a primitive whose KHR_draco_mesh_compression is `packing`. Its corners are a list of
/// triangles, and its values are not yet normalised.
[[nodiscard]] GltfSurface draco_decoded(const tinygltf::Value& packing, ByteView packed);

}  // namespace talus
