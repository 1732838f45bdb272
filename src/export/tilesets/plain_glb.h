#pragma once

#include "core/bytes.h"

namespace talus {

/// The same .glb file without EXT_meshopt_compression and KHR_mesh_quantization, for clients that
/// have neither. Any other bytes come back as they are, and so does a file whose data lie in other
/// files. Throws an Error that gives the cause but no file name if it is damaged.
[[nodiscard]] Bytes plain_glb(Bytes file);

}  // namespace talus
