#include "export/png_chunks.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>

namespace talus {

void put_png_start(ByteWriter& file, glm::ivec2 size, uint8_t bits, PngColours colours) {
  ByteWriter header;
  header.put(big_endian(size.x));
  header.put(big_endian(size.y));
  header.put(std::array<uint8_t, 5>{bits, static_cast<uint8_t>(colours), 0, 0, 0});
  file.put_array(bytes_of("\x89PNG\r\n\x1a\n"));
  put_png_chunk(file, "IHDR", header.take());
}

void put_png_chunk(ByteWriter& file, std::string_view type, ByteView body) {
  uint32_t crc = libdeflate_crc32(0, type.data(), type.size());
  if (!body.empty()) crc = libdeflate_crc32(crc, body.data(), body.size());
  file.put(big_endian(static_cast<uint32_t>(body.size())));
  file.put_array(type);
  file.put_array(body);
  file.put(big_endian(crc));
}

std::array<uint8_t, 4> big_endian(uint32_t value) {
  auto bytes = std::bit_cast<std::array<uint8_t, 4>>(value);
  std::ranges::reverse(bytes);
  return bytes;
}

}  // namespace talus
