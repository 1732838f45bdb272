#include <cmath>

#include "formats/normal_tile.h"
#include "formats/splat_tile.h"
#include "runtime/selection/placed_heightfield.h"
#include "runtime/streaming/buffers.h"
#include "runtime/streaming/height_revision.h"
#include "runtime/terrain/read_tile.h"
#include "runtime/terrain/terrain_data.h"
#include "store/source_store.h"

namespace talus {

static_assert(HeightBuffers::side == height_tile_samples);

glm::i8vec4 packed_normal(const Terrain& terrain, const BufferOptions& options,
                          const glm::dvec3& own) {
  const glm::dvec3 scaled =
      with_axes(options, glm::normalize(own / terrain.placement().scale)) * 127.0;
  // Shifted so that truncation rounds to the nearest.
  return {glm::ivec3(scaled + 128.5) - 128, 0};
}

glm::i8vec4 normal_from_heights(const Terrain& terrain, const BufferOptions& options,
                                SampleReader& reader, TileKey key, glm::ivec2 texel) {
  // Differences over one coarse quad each way are the mean of the finest slopes along that line.
  const HeightTiles& tiles = reader.ground().field().tiles();
  const glm::dvec2 quad =
      tiles.layout.spacing * static_cast<double>(1 << (tiles.depth - key.level));
  const glm::dvec2 slope = reader.slope(glm::min(corner_of(key) + texel, reader.quads()));
  return packed_normal(terrain, options, {-slope / quad, 1});
}

uint64_t HeightBuffers::bytes() const {
  uint64_t total = heights.size() * sizeof(float) + normals.size() * sizeof(glm::i8vec4);
  for (const Grid<uint8_t>& layer : splat.layers) total += layer.values().size();
  return total;
}

HeldHeights load_heights(const Terrain& terrain, TileKey key, const BufferOptions& options) {
  const Heightfield& field = terrain.data().need_heightfield();
  const HeightTiles& tiles = field.tiles();
  if (!tiles.layout.has_tile(key)) {
    fail("{}: there is no height tile {}.", terrain.data().name, to_string(key));
  }
  HeldHeights held;
  held.key = key;
  held.stride = tiles.layout.stride(key.level);
  held.first = glm::ivec2(key.x, key.y) * height_tile_quads * held.stride;

  const TileStore* store = terrain.store().get();
  if (store != nullptr && options.normals) fetch_ahead(*store, Layer::normal, key);
  if (store != nullptr && options.splat) fetch_ahead(*store, Layer::splat, key);
  const HeightTile stored = store != nullptr ? read_height_tile(*store, key) : HeightTile{};
  const auto samples = store != nullptr
                           ? to_samples(stored, tiles.layout.step, key.level == tiles.depth)
                           : field.unedited_tile(key);
  held.edits.ranges = samples->ranges;
  held.heights.resize(samples->values.size());
  std::ranges::transform(samples->values, held.heights.begin(), [&](float value) {
    return buffered_height(terrain.placement(), (samples->base + value) * samples->step);
  });

  if (options.normals) held.normals.reserve(held.heights.size());
  if (options.normals && field.has_normal_map()) {
    const Grid<OctNormal> normals = read_tile(*store, Layer::normal, key, [&](ByteView bytes) {
      return decode_normal_tile(bytes, stored, tiles.layout);
    });
    // Few of the codes occur in one tile, and no packed normal is zero.
    std::vector<glm::i8vec4> packed(1 << 16, glm::i8vec4(0));
    for (const OctNormal normal : normals.values()) {
      glm::i8vec4& known = packed[normal.y << 8 | normal.x];
      if ((known.x | known.y | known.z) == 0)
        known = packed_normal(terrain, options, decode_normal(normal));
      held.normals.push_back(known);
    }
  } else if (options.normals) {
    SampleReader reader(GroundSnapshot(field), key.level);
    all_texels.each([&](glm::ivec2 texel) {
      held.normals.push_back(normal_from_heights(terrain, options, reader, key, texel));
    });
  }
  if (options.splat && field.is_painted()) {
    held.splat = store != nullptr ? read_tile(*store, Layer::splat, key, decode_splat_tile)
                                  : *field.unedited_paint(key);
  }
  add_edits(terrain, options, field.now(), held);
  return held;
}

HeightBuffers read_height_buffers(const Terrain& terrain, TileKey key,
                                  const BufferOptions& options) {
  HeldHeights held = load_heights(terrain, key, options);
  return std::move(static_cast<HeightBuffers&>(held));
}

PatchTexels patch_texels(const Terrain& terrain, const PatchNode& patch) {
  const HeightTiles& tiles = terrain.data().need_heightfield().tiles();
  const TileKey key = tile_of(tiles, patch);
  return {key, texel_of(tiles, key, patch.first), 1 << std::max(patch.lod - tiles.depth, 0)};
}

}  // namespace talus
