#include "formats/runtime_layout.h"

#include <array>
#include <cmath>

#include "core/fail.h"
#include "formats/gzip.h"
#include "formats/table_json.h"

namespace talus {
namespace {

constexpr std::string_view runtime_table_mark = "TALUSTAB";
constexpr std::string_view runtime_index_mark = "TALUSIDX";
constexpr uint32_t runtime_files_format = 1;
constexpr size_t most_runtime_file_bytes = size_t{1} << 28;
constexpr size_t runtime_entry_bytes = 40;

Bytes with_runtime_header(std::string_view mark, ByteView content) {
  if (content.size() > most_runtime_file_bytes) {
    fail("the runtime's files hold at most {} tiles in a layer. Use the archive itself.",
         most_runtime_file_bytes / runtime_entry_bytes);
  }
  ByteWriter file;
  file.put_array(mark);
  file.put(runtime_files_format);
  file.put_array(gzip(content));
  return file.take();
}

Bytes after_runtime_header(std::string_view mark, ByteView bytes) {
  ByteReader file(bytes);
  if (text_of(file.view(mark.size(), "its mark")) != mark) fail("it does not start with {}", mark);
  if (const auto format = file.get<uint32_t>("its format"); format != runtime_files_format) {
    fail("it has format {}, and this talus reads format {}; use a newer talus", format,
         runtime_files_format);
  }
  return gunzip(bytes.subspan(file.offset()), most_runtime_file_bytes);
}

TileEntry read_runtime_entry(ByteReader& reader) {
  const TileKey key = TileKey::unpack(reader.get<int64_t>("a key"));
  if (key.level < 0 || key.level > TileKey::max_level) fail("a tile has level {}", key.level);
  const auto reals = reader.get<std::array<float, 4>>("a tile's measures");
  for (const float real : reals) {
    if (std::isnan(real)) fail("a measure of tile {} is not a number", to_string(key));
  }
  const auto counts = reader.get<std::array<uint32_t, 2>>("a tile's sizes");
  return {key, reals[0], reals[1], reals[2], reals[3], counts[0], counts[1]};
}

}  // namespace

std::string runtime_index_name(Layer layer) {
  return fmt::format("{}/index.bin", to_string(layer));
}

std::string runtime_tile_name(Layer layer, TileKey key) {
  return fmt::format("{}/{}.bin", to_string(layer), to_string(key));
}

bool looks_like_runtime_table(ByteView bytes) {
  return text_of(bytes).starts_with(runtime_table_mark);
}

Bytes encode_runtime_table(const TerrainTable& table) {
  return with_runtime_header(runtime_table_mark, bytes_of(encode_table(table)));
}

TerrainTable decode_runtime_table(ByteView bytes) {
  return decode_table(text_of(after_runtime_header(runtime_table_mark, bytes)));
}

Bytes encode_runtime_index(const RuntimeIndex& index) {
  ByteWriter content;
  content.put(index.digest);
  content.put(static_cast<uint32_t>(index.from_folder));
  content.put(static_cast<uint32_t>(index.entries.size()));
  for (size_t i = 0; i < index.entries.size(); ++i) {
    const TileEntry& entry = index.entries[i];
    content.put(entry.key.packed());
    content.put(std::array{entry.error, entry.edge, entry.lowest, entry.highest});
    content.put(std::array{entry.count, entry.stored_size});
    content.put(index.checksums.at(i));
  }
  return with_runtime_header(runtime_index_mark, content.take());
}

RuntimeIndex decode_runtime_index(ByteView bytes) {
  const Bytes content = after_runtime_header(runtime_index_mark, bytes);
  ByteReader reader(content);
  RuntimeIndex index{.digest = reader.get<uint64_t>("the digest")};
  const auto packing = reader.get<uint32_t>("the packing");
  if (packing > 1) fail("its tiles have the unknown packing {}", packing);
  index.from_folder = packing == 1;
  const auto count = reader.get<uint32_t>("the number of tiles");
  if (reader.remaining() != uint64_t{count} * runtime_entry_bytes)
    fail("it claims {} tiles, and has {} bytes for them", count, reader.remaining());
  index.entries.reserve(count);
  index.checksums.reserve(count);
  for (uint32_t i = 0; i < count; ++i) {
    const TileEntry entry = read_runtime_entry(reader);
    if (i > 0 && entry.key <= index.entries.back().key)
      fail("tile {} is out of order", to_string(entry.key));
    index.entries.push_back(entry);
    index.checksums.push_back(reader.get<uint64_t>("a checksum"));
  }
  return index;
}

}  // namespace talus
