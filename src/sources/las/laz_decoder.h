#pragma once

#include <memory>
#include <vector>

#include "sources/las/laszip_library.h"
#include "sources/las/laz_scheme.h"

namespace talus {

enum class LasFields : uint8_t {
  /// Those of a LasPoint. The others may hold anything.
  essential,
  all,
};

class LazStream;

/// Has LASzip decode one chunk. The library sees a file of that chunk alone, so that starting costs
/// little however large the real file is, and damage stays within the chunk.
class LazDecoder {
 public:
  /// All of the arguments must outlive it. Throws an Error if the chunk is damaged, as `read` does.
  LazDecoder(LasInput& input, const LasLayout& layout, const LazScheme& scheme,
             const LazChunk& chunk, LasFields fields);
  LazDecoder(const LazDecoder&) = delete;
  LazDecoder& operator=(const LazDecoder&) = delete;
  ~LazDecoder();

  /// Whether the file's point of that number is still to come, with these fields.
  [[nodiscard]] bool reaches(uint64_t point, LasFields fields) const;
  /// Gives points from `first` on, as a LAS file stores them, until `stored` is full or the chunk
  /// ends. Returns how many.
  uint64_t read(uint64_t first, std::span<uint8_t> stored);

 private:
  void check_start(ByteView bytes) const;
  void decode_point();
  [[noreturn]] void fail_chunk(std::string_view why) const;

  const LasLayout& layout_;
  const LazScheme& scheme_;
  const LazChunk& chunk_;
  LasFields fields_;
  uint64_t next_;
  std::unique_ptr<LazStream> stream_;
  Laszip laszip_;
};

/// The sizes in bytes of the first `count` chunks, from the table of a file whose chunks hold a
/// fixed number of points.
[[nodiscard]] std::vector<uint64_t> read_laz_chunk_sizes(LasInput& input, const LasLayout& layout,
                                                         const LazScheme& scheme, uint32_t count);

}  // namespace talus
