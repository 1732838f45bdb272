#include "core/fail.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {

Terrain Terrain::from_heights(std::span<const float> heights, glm::ivec2 size, glm::dvec2 spacing,
                              std::vector<Material> layers) {
  if (layers.empty() || layers.size() > max_splat_layers) {
    fail("a heightfield takes from 1 to {} layers of paint, not {}.", max_splat_layers,
         layers.size());
  }
  const Terrain plain = from_heights(heights, size, spacing);
  auto data = std::make_shared<detail::TerrainData>();
  data->name = plain.data().name;
  data->table = plain.table();
  data->heightfield =
      std::make_unique<Heightfield>(plain.data().heightfield->tiles(), nullptr,
                                    std::numeric_limits<uint64_t>::max(), layers.size());
  data->materials = std::move(layers);
  return Terrain(std::move(data));
}

}  // namespace talus
