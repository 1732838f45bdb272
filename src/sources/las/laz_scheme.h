#pragma once

#include <cstdint>
#include <optional>

#include "sources/las/las_layout.h"

/// How a LAZ file is compressed. Its points come in chunks that can be decoded on their own, and a
/// table after them gives their sizes. A chunk of formats 6 to 10 has a layer for each field.
namespace talus {

struct LazScheme {
  static constexpr uint32_t varying = 0xffff'ffff;
  static constexpr size_t chunk_points_at = 12;

  /// The data of LASzip's own record.
  Bytes record;
  /// The earliest files have no chunks.
  bool has_chunks = true;
  /// In each chunk but the last, or `varying`.
  uint32_t chunk_points = 0;
  /// Zero for formats 0 to 5.
  size_t layer_count = 0;
  uint64_t chunks_start = 0;
  uint64_t chunks_end = 0;
  /// Whether a table follows the chunks. A writer that cannot seek may leave none.
  bool has_table = false;
};

struct LazChunk {
  uint64_t start = 0;
  uint64_t size = 0;
  /// Of the file's points.
  uint64_t first = 0;
  uint64_t count = 0;
  /// That of its node in a COPC file, and else empty.
  Box2 bounds;
  /// Whether it stands for all of the file's chunks, whose borders only decoding finds.
  bool is_whole_file = false;
};

/// Throws an Error if the file is cut short, or if its record does not fit its points. LASzip
/// trusts much of what it reads, so it is given only what has been checked.
[[nodiscard]] LazScheme read_laz_scheme(LasInput& input, const LasLayout& layout);

/// The start of a chunk with layers: its first point, its count, and the size of each layer.
class LazLayers {
 public:
  [[nodiscard]] static size_t head_size(const LasLayout& layout, const LazScheme& scheme) {
    return layout.point_size + 4 + 4 * scheme.layer_count;
  }
  /// `head` has at least `head_size` bytes.
  LazLayers(const uint8_t* head, const LasLayout& layout, const LazScheme& scheme);

  uint64_t point_count = 0;
  /// Where in the chunk each layer starts, and then where the last one ends.
  std::vector<uint64_t> borders;
};

}  // namespace talus
