#include "formats/gzip.h"

#include <libdeflate.h>

#include <memory>
#include <new>

#include "core/fail.h"

namespace talus {

bool is_gzip(ByteView bytes) {
  return bytes.size() >= 3 && bytes[0] == 0x1f && bytes[1] == 0x8b && bytes[2] == 8;
}

Bytes gzip(ByteView bytes) {
  // Higher levels save about 2% of a mesh tile, and take longer.
  constexpr int level = 4;
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>
      compressor(libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  Bytes out(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()));
  out.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), out.data(),
                                      out.size()));
  return out;
}

Bytes gunzip(ByteView bytes, size_t limit) {
  constexpr size_t frame_size = 18;
  constexpr size_t best_ratio = 1032;  // of the deflate format
  if (bytes.size() < frame_size) fail("the gzip stream is cut short");
  const auto size = ByteReader(bytes.last(4)).get<uint32_t>("the gzip trailer");
  if (size / best_ratio > bytes.size()) fail("the gzip stream is damaged or cut short");
  if (size > limit) fail("the gzip stream claims {} bytes, and the limit is {}", size, limit);

  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  Bytes out(size);
  if (libdeflate_gzip_decompress(decompressor.get(), bytes.data(), bytes.size(), out.data(),
                                 out.size(), nullptr) != LIBDEFLATE_SUCCESS) {
    fail("the gzip stream is damaged or cut short");
  }
  return out;
}

}  // namespace talus
