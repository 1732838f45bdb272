#include <cmath>

#include "formats/normal_tile.h"
#include "formats/splat_tile.h"
#include "runtime/selection/placed_heightfield.h"
#include "runtime/streaming/buffers.h"
#include "runtime/terrain/read_tile.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

static_assert(HeightBuffers::side == height_tile_samples);

glm::i8vec4 packed_normal(const Terrain& terrain, const BufferOptions& options,
                          const glm::dvec3& own) {
  const glm::dvec3 scaled =
      with_axes(options, glm::normalize(own / terrain.placement().scale)) * 127.0;
  // Shifted so that truncation rounds to the nearest.
  return {glm::ivec3(scaled + 128.5) - 128, 0};
}

/// For a terrain with no normal layer. Differences over one coarse quad each way are the mean of
/// the finest slopes along that line.
void add_normals_from_heights(const Terrain& terrain, const BufferOptions& options,
                              HeightBuffers& buffers) {
  const Heightfield& field = *terrain.data().heightfield;
  SampleReader reader(field, buffers.key.level);
  const glm::ivec2 corner = buffers.first / buffers.stride;
  const glm::dvec2 quad = field.tiles().layout.spacing * static_cast<double>(buffers.stride);
  for (int y = 0; y < HeightBuffers::side; ++y) {
    for (int x = 0; x < HeightBuffers::side; ++x) {
      const glm::dvec2 slope = reader.slope(glm::min(corner + glm::ivec2(x, y), reader.quads()));
      buffers.normals.push_back(packed_normal(terrain, options, {-slope / quad, 1}));
    }
  }
}

}  // namespace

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
  const HeightTile stored = store != nullptr ? read_height_tile(*store, key) : HeightTile{};
  const auto samples = store != nullptr
                           ? to_samples(stored, tiles.layout.step, key.level == tiles.depth)
                           : field.tile(key);
  held.ranges = samples->ranges;
  held.heights.resize(samples->values.size());
  std::ranges::transform(samples->values, held.heights.begin(), [&](float value) {
    return buffered_height(terrain.placement(), (samples->base + value) * samples->step);
  });

  if (options.normals) held.normals.reserve(held.heights.size());
  if (options.normals && terrain.table().layers.contains(Layer::normal)) {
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
    add_normals_from_heights(terrain, options, held);
  }
  if (options.splat && field.is_painted()) {
    held.splat = read_tile(*store, Layer::splat, key, decode_splat_tile);
  }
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
