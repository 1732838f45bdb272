#pragma once

#include <string>

#include "core/bytes.h"

namespace talus {

/// What a buffer view's EXT_ or KHR_meshopt_compression says of it.
struct MeshoptView {
  uint64_t count = 0;
  uint64_t stride = 0;
  std::string mode;
  std::string filter;
};

/// The view's bytes. Throws an Error that gives the cause but no file name.
[[nodiscard]] Bytes meshopt_decoded(const MeshoptView& view, ByteView packed);

}  // namespace talus
