#pragma once

#include <cstdint>
#include <span>

#include "core/bytes.h"

/// The running sums that undo quantized-mesh's 16-bit codes. `codes` has two bytes for each result.
namespace talus {

/// Sums zigzag differences. False if a sum falls outside 0 to 32,767.
[[nodiscard]] bool decode_coordinates(ByteView codes, std::span<uint16_t> values);

/// Undoes the high-water-mark coding, and returns the largest index. It wraps as CesiumJS does,
/// which some writers rely on.
[[nodiscard]] uint32_t decode_short_indices(ByteView codes, std::span<uint32_t> indices);

}  // namespace talus
