#pragma once

#include <array>
#include <vector>

#include "formats/height_tile.h"
#include "formats/oct_normal.h"

/// The global normal map: one tile of Layer::normal for each height tile, one normal a sample.
///
/// A finest normal is that of the central differences of the heights (one-sided at the terrain's
/// edge), so its tile stores only the ring of heights around the height tile. A coarser normal is
/// an average of the finer ones. Neighbours of one level agree on their border.
namespace talus {

/// The codes one sample outside a finest tile's used samples: west, south, east and north. Beyond
/// the terrain's edge they continue the last slope.
using HeightRing = std::array<std::vector<int32_t>, 4>;

[[nodiscard]] inline glm::vec2 slope_per_code_of(const HeightfieldLayout& layout) {
  return layout.step / (2.0 * layout.spacing);
}
/// A finest normal, from the codes that the ground falls over two quads to the east and the north.
[[nodiscard]] inline OctNormal normal_of_falls(int32_t east, int32_t north,
                                               glm::vec2 slope_per_code) {
  const float to_east = static_cast<float>(east) * slope_per_code.x;
  const float to_north = static_cast<float>(north) * slope_per_code.y;
  const float scale = 127.5F / (std::abs(to_east) + std::abs(to_north) + 1);
  return {static_cast<uint8_t>(static_cast<int>(to_east * scale + 128)),
          static_cast<uint8_t>(static_cast<int>(to_north * scale + 128))};
}

/// A finest tile's normals, height_tile_samples square.
[[nodiscard]] Grid<OctNormal> finest_normals(const HeightTile& heights, const HeightRing& ring,
                                             const HeightfieldLayout& layout);

/// The bytes of a finest tile, and of a coarser one.
[[nodiscard]] Bytes encode_normal_tile(const HeightRing& ring);
[[nodiscard]] Bytes encode_normal_tile(const Grid<OctNormal>& normals);

/// The normals of either kind of tile, height_tile_samples square, x east, y north and z up.
/// `heights` is the height tile with the same key. Throws an Error with no file name.
[[nodiscard]] Grid<OctNormal> decode_normal_tile(ByteView bytes, const HeightTile& heights,
                                                 const HeightfieldLayout& layout);

}  // namespace talus
