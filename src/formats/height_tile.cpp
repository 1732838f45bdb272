#include "formats/height_tile.h"

#include "core/fail.h"
#include "formats/number_plane.h"

namespace talus {
namespace {

constexpr uint8_t height_tile_version = 1;
constexpr uint8_t has_holes = 1;
/// Flags a tile that stores its ranges. Without it, the ranges are those of the tile's own samples.
constexpr uint8_t has_ranges = 2;
constexpr uint8_t has_invented = 4;

constexpr size_t height_sample_count = size_t{height_tile_samples} * height_tile_samples;

void put_mask(ByteWriter& writer, std::span<const uint8_t> mask) {
  Bytes bits((height_sample_count + 7) / 8);
  for (size_t i = 0; i < height_sample_count; ++i) bits[i / 8] |= (mask[i] & 1) << (i % 8);
  writer.put_array(bits);
}

Grid<uint8_t> get_mask(ByteReader& reader, std::string_view what) {
  const ByteView bits = reader.view((height_sample_count + 7) / 8, what);
  Grid<uint8_t> mask(height_tile_samples, height_tile_samples);
  const std::span<uint8_t> values = mask.values();
  for (size_t i = 0; i < height_sample_count; ++i) values[i] = (bits[i / 8] >> (i % 8)) & 1;
  return mask;
}

/// Stores how far the finest heights reach below and above the tile's own.
void put_ranges(ByteWriter& writer, const Grid<CodeRange>& own, const Grid<CodeRange>& finest) {
  for (size_t i = 0; i < own.values().size(); ++i) {
    writer.put<int32_t>(own.values()[i].low - finest.values()[i].low);
    writer.put<int32_t>(finest.values()[i].high - own.values()[i].high);
  }
}

void widen_ranges(ByteReader& reader, Grid<CodeRange>& ranges) {
  for (CodeRange& range : ranges.values()) {
    const int64_t low = int64_t{range.low} - reader.get<uint32_t>("the height ranges");
    const int64_t high = int64_t{range.high} + reader.get<uint32_t>("the height ranges");
    if (low < -max_height_code || high > max_height_code) fail("a height range is too wide");
    range = {static_cast<int32_t>(low), static_cast<int32_t>(high)};
  }
}

}  // namespace

Bytes encode_height_tile(const HeightTile& tile) {
  const Grid<CodeRange> own = block_ranges(tile.codes);
  const uint8_t flags = (tile.holes.empty() ? 0 : has_holes) |
                        (own == tile.ranges ? 0 : has_ranges) |
                        (tile.invented.empty() ? 0 : has_invented);
  ByteWriter writer;
  writer.put(height_tile_version);
  writer.put(flags);
  put_number_plane(writer, tile.codes);
  if ((flags & has_holes) != 0) put_mask(writer, tile.holes.values());
  if ((flags & has_ranges) != 0) put_ranges(writer, own, tile.ranges);
  if ((flags & has_invented) != 0) put_mask(writer, tile.invented.values());
  return writer.take();
}

HeightTile decode_height_tile(ByteView bytes) {
  ByteReader reader(bytes);
  const auto version = reader.get<uint8_t>("the height tile's version");
  const auto flags = reader.get<uint8_t>("the height tile's flags");
  if (version != height_tile_version || flags > (has_holes | has_ranges | has_invented)) {
    fail("height tile version {} with flags {} is not one that this talus reads", version, flags);
  }
  HeightTile tile;
  tile.codes = get_number_plane(reader, glm::ivec2(height_tile_samples), -max_height_code,
                                max_height_code, "the height codes");
  if ((flags & has_holes) != 0) tile.holes = get_mask(reader, "the hole mask");
  tile.ranges = block_ranges(tile.codes);
  if ((flags & has_ranges) != 0) widen_ranges(reader, tile.ranges);
  if ((flags & has_invented) != 0) tile.invented = get_mask(reader, "the mask of invented ground");
  if (reader.remaining() > 0) fail("{} bytes follow the height tile", reader.remaining());
  return tile;
}

}  // namespace talus
