#include "viewer/image/image.h"

#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>
#include <webp/decode.h>

#include <algorithm>
#include <memory>

#include "core/fail.h"
#include "png/png_writer.h"
#include "sources/mesh/texture_name.h"

namespace talus::viewer {
namespace {

using Decoded = std::unique_ptr<uint8_t, void (*)(void*)>;

/// The rows from the top down, without alpha.
Bytes rgb_rows(const Image& image) {
  Bytes rows;
  rows.reserve(image.values().size() * 3);
  for (int y = image.height() - 1; y >= 0; --y) {
    for (const glm::u8vec4& pixel : image.row(y)) rows.insert(rows.end(), &pixel.r, &pixel.a);
  }
  return rows;
}

void append_to_bytes(void* bytes, void* data, int size) {
  auto& file = *static_cast<Bytes*>(bytes);
  file.insert(file.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + size);
}

void insert_jpeg_comment(Bytes& file, std::string_view comment) {
  constexpr int end_of_header = 20;
  if (std::ssize(file) < end_of_header) throw std::bad_alloc();  // The only way in which stb fails.
  const size_t length = comment.size() + 2;
  Bytes segment{0xff, 0xfe, static_cast<uint8_t>(length >> 8), static_cast<uint8_t>(length)};
  segment.insert(segment.end(), comment.begin(), comment.end());
  file.insert(file.begin() + end_of_header, segment.begin(), segment.end());
}

}  // namespace

Image read_image(const std::filesystem::path& path) {
  const Bytes file = read_texture_bytes(path.string(), 1U << 30);
  const int length = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  const bool webp = WebPGetInfo(file.data(), file.size(), &width, &height) != 0;
  if (!webp && stbi_info_from_memory(file.data(), length, &width, &height, nullptr) == 0) {
    fail("{}: not a PNG, JPEG, WebP, TGA or BMP image", path.string());
  }
  if (std::min(width, height) < 1 || std::max(width, height) > max_image_side) {
    fail("{}: the image is {} x {}, and a side must be from 1 to {}", path.string(), width, height,
         max_image_side);
  }
  const Decoded pixels =
      webp ? Decoded(WebPDecodeRGBA(file.data(), file.size(), &width, &height), WebPFree)
           : Decoded(stbi_load_from_memory(file.data(), length, &width, &height, nullptr, 4),
                     stbi_image_free);
  if (!pixels) fail("{}: the image is damaged", path.string());

  Image image(width, height);
  const size_t row_bytes = size_t{4} * width;
  for (int y = 0; y < height; ++y) {
    std::copy_n(pixels.get() + y * row_bytes, row_bytes, &image(0, height - 1 - y).r);
  }
  return image;
}

Image resized(const Image& image, glm::ivec2 size) {
  if (size == glm::ivec2(image.width(), image.height())) return image;
  Image result(size.x, size.y);
  stbir_resize_uint8_generic(&image(0, 0).r, image.width(), image.height(), 0, &result(0, 0).r,
                             size.x, size.y, 0, 4, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_WRAP,
                             STBIR_FILTER_DEFAULT, STBIR_COLORSPACE_LINEAR, nullptr);
  return result;
}

Bytes encode_png(const Image& image, std::string_view comment) {
  return talus::encode_png(
      {.size = {image.width(), image.height()}, .pixel = PngPixel::rgb8, .comment = comment},
      rgb_rows(image));
}

Bytes encode_jpeg(const Image& image, std::string_view comment) {
  constexpr int quality = 88;
  Bytes file;
  stbi_write_jpg_to_func(append_to_bytes, &file, image.width(), image.height(), 3,
                         rgb_rows(image).data(), quality);
  insert_jpeg_comment(file, comment);
  return file;
}

}  // namespace talus::viewer
