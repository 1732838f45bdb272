#include "core/fail.h"
#include "formats/layer_kinds.h"
#include "formats/splat_tile.h"
#include "runtime/terrain/terrain_data.h"
#include "store/source_store.h"
#include "store/staleness.h"
#include "store/tile_store.h"
#include "talus/runtime/terrain.h"

namespace talus {
namespace {

std::vector<Material> painted_layers(const TerrainTable& table, const std::string& name) {
  const auto splat = table.layers.find(Layer::splat);
  if (splat == table.layers.end()) return {};
  try {
    return decode_splat_details(splat->second.details);
  } catch (const Error& error) {
    fail("{}: {}", name, error.what());
  }
}

std::shared_ptr<detail::TerrainData> array_data(std::span<const float> heights, glm::ivec2 size,
                                                glm::dvec2 spacing, std::vector<Material> layers) {
  auto data = std::make_shared<detail::TerrainData>();
  data->name = "the array of heights";
  data->heightfield =
      std::make_unique<Heightfield>(array_height_tiles(heights, size, spacing), nullptr,
                                    std::numeric_limits<uint64_t>::max(), layers.size());
  data->materials = std::move(layers);
  const HeightTiles& tiles = data->heightfield->tiles();
  LayerInfo& layer = data->table.layers[Layer::height];
  layer.extent = tiles.layout.extent();
  layer.lowest = tiles.index[0].lowest;
  layer.highest = tiles.index[0].highest;
  derive_totals(data->table);
  layer.root = tiles.layout.root();
  for (int level = 0; level <= tiles.depth; ++level) {
    const glm::ivec2 count = tiles.layout.tile_count(level);
    layer.levels.push_back({.tiles = int64_t{count.x} * count.y});
  }
  return data;
}

}  // namespace

Terrain Terrain::open(std::shared_ptr<const TileSource> source, const TerrainOptions& options) {
  return open(open_source_store(std::move(source)), options);
}

Terrain Terrain::open(std::shared_ptr<const TileStore> store, const TerrainOptions& options) {
  if (!store) fail("a terrain cannot be opened from a null store.");
  auto data = std::make_shared<detail::TerrainData>();
  data->name = store->name();
  data->table = store->table();
  for (const StaleLayer& stale : stale_layers(*store))
    data->warnings.push_back(fmt::format("{}: {}", data->name, stale.warning()));
  const auto& layers = data->table.layers;
  const Layer surface =
      options.surface.value_or(layers.contains(Layer::height) ? Layer::height : Layer::mesh);
  if ((surface != Layer::height && surface != Layer::mesh) || !layers.contains(surface)) {
    fail(
        "{}: there is no {} layer to stand on. `talus cook` makes mesh tiles, and `talus bake` a "
        "heightfield.",
        data->name, to_string(surface));
  }
  if (surface == Layer::height) {
    data->heightfield =
        std::make_unique<Heightfield>(stored_height_tiles(store), store, options.cache_bytes);
    data->materials = painted_layers(data->table, data->name);
  } else {
    data->mesh = std::make_unique<MeshSurface>(store, options.cache_bytes);
    data->materials = data->table.materials;
  }
  data->store = std::move(store);
  return Terrain(std::move(data));
}

Terrain Terrain::from_heights(std::span<const float> heights, glm::ivec2 size, glm::dvec2 spacing) {
  return Terrain(array_data(heights, size, spacing, {}));
}

Terrain Terrain::from_heights(std::span<const float> heights, glm::ivec2 size, glm::dvec2 spacing,
                              std::vector<Material> layers) {
  if (layers.empty() || layers.size() > max_splat_layers) {
    fail("a heightfield takes from 1 to {} layers of paint, not {}.", max_splat_layers,
         layers.size());
  }
  return Terrain(array_data(heights, size, spacing, std::move(layers)));
}

}  // namespace talus
