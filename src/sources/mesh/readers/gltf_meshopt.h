#pragma once

#include "core/bytes.h"
#include "sources/mesh/readers/gltf_model.h"

namespace talus {

/// The bytes of a buffer view whose EXT_ or KHR_meshopt_compression is `packing`.
[[nodiscard]] Bytes meshopt_decoded(const tinygltf::Value& packing, ByteView packed);

}  // namespace talus
