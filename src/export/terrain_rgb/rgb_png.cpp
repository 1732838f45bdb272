// GDAL could write these, but only through zlib, which would take most of an export's time.

#include "export/terrain_rgb/rgb_png.h"

#include <libdeflate.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "export/png_chunks.h"

namespace talus {
namespace {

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

  ByteWriter file;
  put_png_start(file, {image.width(), image.height()}, 8, PngColours::rgb);
  put_png_chunk(file, "IDAT", packed);
  put_png_chunk(file, "IEND", {});
  return file.take();
}

}  // namespace talus
