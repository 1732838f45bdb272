#pragma once

#include "core/bytes.h"

namespace talus {

/// Compresses part of a deflate stream (RFC 1951), with Huffman codes and runs of one byte only.
/// That suits the differences between an image's rows. The parts, in order, are the stream.
///
/// libdeflate cannot write a stream in parts, and zlib takes several times as long at this.
[[nodiscard]] Bytes deflate_runs(ByteView part, bool is_last);

}  // namespace talus
