#pragma once

#include "core/bytes.h"

namespace talus {

[[nodiscard]] bool is_gzip(ByteView bytes);

/// The same input always gives the same bytes: the header holds no time.
[[nodiscard]] Bytes gzip(ByteView bytes);

/// Throws Error if the stream is damaged, or would give more than `limit` bytes.
[[nodiscard]] Bytes gunzip(ByteView bytes, size_t limit);

}  // namespace talus
