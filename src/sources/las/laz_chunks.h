#pragma once

#include <vector>

#include "sources/las/laz_scheme.h"

/// These give a compressed file's chunks in order, which hold each of its points once. They throw
/// an Error if the file's index does not agree with its header.
namespace talus {

[[nodiscard]] std::vector<LazChunk> read_laz_chunks(LasInput& input, const LasLayout& layout,
                                                    const LazScheme& scheme);

/// Programs that know nothing of COPC copy its records into files with other chunks.
[[nodiscard]] bool is_copc(const LasLayout& layout, const LazScheme& scheme);

/// From the octree of COPC 1.0 (copc.io), each of whose nodes is a chunk.
[[nodiscard]] std::vector<LazChunk> read_copc_chunks(LasInput& input, const LasLayout& layout,
                                                     const LazScheme& scheme);

}  // namespace talus
