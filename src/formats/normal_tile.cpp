#include "formats/normal_tile.h"

#include <cmath>

#include "core/fail.h"
#include "formats/number_plane.h"

namespace talus {
namespace {

enum class NormalTileKind : uint8_t { ring = 1, stored = 2 };

/// Three rows of codes, the middle one with a sample more at each end, to a row of normals.
void normals_of_row(const int32_t* south, const int32_t* middle, const int32_t* north, int count,
                    glm::vec2 slope_per_code, OctNormal* normals) {
  for (int x = 0; x < count; ++x) {
    normals[x] = normal_of_falls(middle[x] - middle[x + 2], south[x] - north[x], slope_per_code);
  }
}

HeightRing get_ring(ByteReader& reader) {
  const int columns = reader.get<uint16_t>("the ring's size");
  const int rows = reader.get<uint16_t>("the ring's size");
  if (std::min(columns, rows) < 2 || std::max(columns, rows) > height_tile_samples) {
    fail("a normal tile cannot be {} by {} samples", columns, rows);
  }
  HeightRing ring;
  for (size_t side = 0; side < ring.size(); ++side) {
    const Grid<int32_t> codes = get_number_plane(reader, {side % 2 == 0 ? rows : columns, 1},
                                                 -max_height_code, max_height_code, "the ring");
    ring[side].assign(codes.values().begin(), codes.values().end());
  }
  return ring;
}

Grid<OctNormal> get_normals(ByteReader& reader) {
  Grid<OctNormal> normals(height_tile_samples, height_tile_samples);
  for (const auto part : {&OctNormal::x, &OctNormal::y}) {
    const Grid<int32_t> plane =
        get_number_plane(reader, glm::ivec2(height_tile_samples), 0, 255, "the normals");
    for (size_t i = 0; i < plane.values().size(); ++i) {
      normals.values()[i].*part = static_cast<uint8_t>(plane.values()[i]);
    }
  }
  return normals;
}

}  // namespace

Grid<OctNormal> finest_normals(const HeightTile& heights, const HeightRing& ring,
                               const HeightfieldLayout& layout) {
  const auto& [west, south, east, north] = ring;
  const glm::ivec2 used(south.size(), west.size());
  const glm::vec2 slope_per_code = slope_per_code_of(layout);
  Grid<OctNormal> normals(height_tile_samples, height_tile_samples);
  std::array<int32_t, height_tile_samples + 2> middle{};
  for (int y = 0; y < used.y; ++y) {
    std::ranges::copy(heights.codes.row(y), middle.begin() + 1);
    middle[0] = west[y];
    middle[used.x + 1] = east[y];
    normals_of_row(y == 0 ? south.data() : &heights.codes(0, y - 1), middle.data(),
                   y == used.y - 1 ? north.data() : &heights.codes(0, y + 1), used.x,
                   slope_per_code, &normals(0, y));
  }
  repeat_last_samples(normals, used);
  return normals;
}

Bytes encode_normal_tile(const HeightRing& ring) {
  ByteWriter writer;
  writer.put(NormalTileKind::ring);
  writer.put(static_cast<uint16_t>(ring[1].size()));
  writer.put(static_cast<uint16_t>(ring[0].size()));
  for (const std::vector<int32_t>& side : ring) {
    Grid<int32_t> codes(static_cast<int>(side.size()), 1);
    std::ranges::copy(side, codes.values().begin());
    put_number_plane(writer, codes);
  }
  return writer.take();
}

Bytes encode_normal_tile(const Grid<OctNormal>& normals) {
  ByteWriter writer;
  writer.put(NormalTileKind::stored);
  Grid<int32_t> plane(normals.width(), normals.height());
  std::ranges::transform(normals.values(), plane.values().begin(), [](OctNormal n) { return n.x; });
  put_number_plane(writer, plane);
  std::ranges::transform(normals.values(), plane.values().begin(), [](OctNormal n) { return n.y; });
  put_number_plane(writer, plane);
  return writer.take();
}

Grid<OctNormal> decode_normal_tile(ByteView bytes, const HeightTile& heights,
                                   const HeightfieldLayout& layout) {
  ByteReader reader(bytes);
  const auto kind = reader.get<NormalTileKind>("the normal tile's kind");
  if (kind != NormalTileKind::ring && kind != NormalTileKind::stored) {
    fail("normal tile kind {} is not one that this talus reads", static_cast<int>(kind));
  }
  Grid<OctNormal> normals = kind == NormalTileKind::ring
                                ? finest_normals(heights, get_ring(reader), layout)
                                : get_normals(reader);
  if (reader.remaining() > 0) fail("{} bytes follow the normal tile", reader.remaining());
  return normals;
}

}  // namespace talus
