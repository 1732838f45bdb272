#include "talus/runtime/imagery.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "formats/imagery_layout.h"
#include "runtime/terrain/placing.h"
#include "store/tile_store.h"

namespace talus {

static_assert(Imagery::tile_pixels == imagery_tile_pixels);

std::optional<Imagery> Imagery::open(std::shared_ptr<const TileStore> store) {
  const auto found = store->table().layers.find(Layer::imagery);
  if (found == store->table().layers.end()) return std::nullopt;
  Imagery imagery;
  imagery.tiles_ = store->index(Layer::imagery);
  try {
    const LayerInfo& info = found->second;
    const ImageryDetails details = decode_imagery_details(info.details);
    imagery.format_ = details.format;
    imagery.attribution_ = details.attribution;
    if (imagery.tiles_.empty()) fail("its imagery has no tiles");
    if (info.extent.empty() || !info.root.intersects(info.extent) ||
        !std::isnormal(info.root.size().x * info.root.size().y))
      fail("its imagery has no place");
  } catch (const Error& error) {
    fail("{}: {}. Run `talus imagery` again.", store->name(), error.what());
  }
  imagery.extent_ = found->second.extent;
  imagery.store_ = std::move(store);
  return imagery;
}

std::optional<Imagery> Imagery::open(const Terrain& terrain) {
  std::optional<Imagery> imagery = terrain.store() ? open(terrain.store()) : std::nullopt;
  if (!imagery) return imagery;
  const Placement& placement = imagery->placement_ = terrain.placement();
  imagery->extent_ = world_area(placement, imagery->extent_);
  for (TileEntry& entry : imagery->tiles_) {
    entry.edge *= static_cast<float>(std::max(placement.scale.x, placement.scale.y));
  }
  return imagery;
}

Box2 Imagery::box(TileKey key) const {
  return world_area(placement_, ImageryGrid::of(store_->table()).box(key));
}

TileKey Imagery::key_at(glm::dvec2 position, int level) const {
  const ImageryGrid grid = ImageryGrid::of(store_->table());
  glm::dvec2 map = grid.to_map(glm::dvec2(placement_.to_own({position, 0})));
  if (grid.is_mercator) map.x -= std::floor(map.x);
  level = std::clamp(level, 0, TileKey::max_level);
  const double count = std::ldexp(1.0, level);
  const auto place = [count](double along) {
    return along > 0 ? static_cast<int>(std::min(along * count, count - 1)) : 0;
  };
  return with_rows_reversed({level, place(map.x), place(map.y)});
}

glm::dvec2 Imagery::to_pixel(glm::dvec2 position, TileKey key) const {
  const ImageryGrid grid = ImageryGrid::of(store_->table());
  const double count = std::ldexp(1.0, key.level);
  glm::dvec2 in_tile = grid.to_map(glm::dvec2(placement_.to_own({position, 0}))) * count -
                       glm::dvec2(key.x, count - 1 - key.y);
  if (grid.is_mercator) in_tile.x = 0.5 + std::remainder(in_tile.x - 0.5, count);
  return in_tile * static_cast<double>(tile_pixels);
}

bool Imagery::holds(TileKey key) const {
  return std::ranges::binary_search(tiles_, key, {}, &TileEntry::key);
}

std::optional<TileKey> Imagery::tile_showing(TileKey key) const {
  if (holds(key)) return key;
  while (key.level > 0) {
    key = key.parent();
    if (!holds(key)) continue;
    // Beside finer tiles, a missing one is empty.
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      if (holds(key.child(quadrant))) return std::nullopt;
    }
    return key;
  }
  return std::nullopt;
}

std::optional<std::vector<uint8_t>> Imagery::read(TileKey key) const {
  return holds(key) ? store_->read(Layer::imagery, key) : std::nullopt;
}

}  // namespace talus
