#include "cook/local/painted_materials.h"

#include <algorithm>

#include "core/hash.h"
#include "formats/height_tile.h"
#include "store/tile_store.h"

namespace talus {

PaintedMaterials::PaintedMaterials(const std::filesystem::path& painted, const RunOptions& run)
    : terrain_(Terrain::open(painted, {{}, run.memory > 0 ? run.memory / 8 : 1 << 27})),
      materials_(terrain_.materials()) {
  std::ranges::sort(materials_, {}, &Material::name);
  for (const Material& layer : terrain_.materials()) {
    numbers_.push_back(
        static_cast<uint16_t>(std::ranges::find(materials_, layer) - materials_.begin()));
  }
}

std::string PaintedMaterials::fingerprint(const Box2& box) const {
  const TileStore& store = *terrain_.store();
  if (terrain_.surface() == Layer::mesh)
    return std::to_string(store.table().layers.at(Layer::mesh).digest);
  const HeightfieldLayout layout = heightfield_layout(store.table(), store.name());
  const auto tile_at = [&](glm::dvec2 point) {
    return glm::ivec2(
        glm::floor((point - layout.south_west) / layout.spacing / double{height_tile_quads}));
  };
  const glm::ivec2 first = tile_at(box.low - layout.spacing);
  const glm::ivec2 last = tile_at(box.high + layout.spacing);
  uint64_t hash = 0;
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      if (layout.has_tile({layout.depth(), x, y}))
        hash = hash_bytes(store.read(Layer::splat, {layout.depth(), x, y}).value_or(Bytes()), hash);
    }
  }
  return std::to_string(hash);
}

void PaintedMaterials::apply(LatticeMesh& mesh) const {
  for (Face& face : mesh.faces) {
    const auto [a, b, c] = face.corners;
    const auto ground =
        terrain_.ground((mesh.position(a) + mesh.position(b) + mesh.position(c)) / 3.0);
    face.material = numbers_[ground ? std::max(ground->material, 0) : 0];
  }
}

}  // namespace talus
