// GDAL could write these, but only through zlib, which would take most of an export's time.

#include "export/terrain_rgb/rgb_png.h"

#include <libdeflate.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace talus {
namespace {

void put_big_endian(ByteWriter& file, uint32_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) file.put(static_cast<uint8_t>(value >> shift));
}

void put_png_chunk(ByteWriter& file, std::string_view type, ByteView body) {
  put_big_endian(file, static_cast<uint32_t>(body.size()));
  file.put_array(type);
  file.put_array(body);
  const uint32_t crc = libdeflate_crc32(0, type.data(), type.size());
  put_big_endian(file, body.empty() ? crc : libdeflate_crc32(crc, body.data(), body.size()));
}

int paeth_guess(int left, int above, int corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  if (from_left <= from_above && from_left <= from_corner) return left;
  return from_above <= from_corner ? above : corner;
}

Bytes paeth_filtered(const Grid<Rgb>& image) {
  constexpr uint8_t paeth_filter = 4;
  Bytes rows((3 * static_cast<size_t>(image.width()) + 1) * image.height());
  auto next = rows.begin();
  for (int y = 0; y < image.height(); ++y) {
    *next++ = paeth_filter;
    Rgb left{};
    Rgb corner{};
    for (int x = 0; x < image.width(); ++x) {
      const Rgb above = y > 0 ? image(x, y - 1) : Rgb{};
      for (size_t c = 0; c < 3; ++c) {
        *next++ = static_cast<uint8_t>(image(x, y)[c] - paeth_guess(left[c], above[c], corner[c]));
      }
      left = image(x, y);
      corner = above;
    }
  }
  return rows;
}

}  // namespace

Bytes encode_rgb_png(const Grid<Rgb>& image) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(5), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const Bytes rows = paeth_filtered(image);
  Bytes packed(libdeflate_zlib_compress_bound(compressor.get(), rows.size()));
  packed.resize(libdeflate_zlib_compress(compressor.get(), rows.data(), rows.size(), packed.data(),
                                         packed.size()));

  ByteWriter header;
  put_big_endian(header, image.width());
  put_big_endian(header, image.height());
  header.put(std::array<uint8_t, 5>{8, 2, 0, 0, 0});  // 8 bits, RGB, not interlaced

  ByteWriter file;
  file.put_array(std::string_view("\x89PNG\r\n\x1a\n"));
  put_png_chunk(file, "IHDR", header.take());
  put_png_chunk(file, "IDAT", packed);
  put_png_chunk(file, "IEND", {});
  return file.take();
}

}  // namespace talus
