#include "formats/gzip.h"

#include <libdeflate.h>

#include <memory>
#include <new>

#include "core/fail.h"
#include "core/reused.h"

namespace talus {
namespace {

struct Deflater {
  /// Higher levels save about 2% of a mesh tile, and take longer.
  static constexpr int level = 4;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state{
      libdeflate_alloc_compressor(level), libdeflate_free_compressor};

  Deflater() {
    if (!state) throw std::bad_alloc();
  }
};

struct Inflater {
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};

  Inflater() {
    if (!state) throw std::bad_alloc();
  }
};

}  // namespace

bool is_gzip(ByteView bytes) {
  return bytes.size() >= 3 && bytes[0] == 0x1f && bytes[1] == 0x8b && bytes[2] == 8;
}

Bytes gzip(ByteView bytes) {
  Reused<Deflater> deflater;
  Bytes out(libdeflate_gzip_compress_bound(deflater->state.get(), bytes.size()));
  out.resize(libdeflate_gzip_compress(deflater->state.get(), bytes.data(), bytes.size(), out.data(),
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

  Reused<Inflater> inflater;
  Bytes out(size);
  if (libdeflate_gzip_decompress(inflater->state.get(), bytes.data(), bytes.size(), out.data(),
                                 out.size(), nullptr) != LIBDEFLATE_SUCCESS) {
    fail("the gzip stream is damaged or cut short");
  }
  return out;
}

}  // namespace talus
