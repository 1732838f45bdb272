#include "open_terrain.h"

#include "formats/imagery_layout.h"

namespace talus::c {

/// Opening holds no lock: it may wait for a source that another caller's thread has to pump.
template <class T, class Open>
std::shared_ptr<const T> OpenTerrain::once(Opened<T>& layer, Open open) const {
  {
    const std::scoped_lock lock(mutex_);
    if (layer) return *layer;
  }
  std::optional<T> opened = open();
  const std::scoped_lock lock(mutex_);
  if (!layer) layer = opened ? std::make_shared<const T>(std::move(*opened)) : nullptr;
  return *layer;
}

std::shared_ptr<const Splatmaps> OpenTerrain::splatmaps() const {
  return once(splatmaps_, [&] { return Splatmaps::open(*this); });
}

std::shared_ptr<const Instances> OpenTerrain::instances() const {
  return once(instances_, [&] { return Instances::open(*this); });
}

std::shared_ptr<const World> OpenTerrain::world() const {
  return once(world_, [&] { return World::open(*this); });
}

std::shared_ptr<const WaterSurface> OpenTerrain::water() const {
  return once(water_,
              [&] { return world() ? std::optional(WaterSurface(*world())) : std::nullopt; });
}

std::shared_ptr<const Imagery> OpenTerrain::imagery() const {
  return once(imagery_, [&] { return Imagery::open(*this); });
}

std::shared_ptr<const Polygons> OpenTerrain::polygons() const {
  return once(polygons_, [&] { return Polygons::open(*this); });
}

const char* OpenTerrain::attribution() const {
  if (!has(Layer::imagery)) return "";
  const auto decode = [&] {
    return decode_imagery_details(table().layers.at(Layer::imagery).details).attribution;
  };
  return once(attribution_, decode)->c_str();
}

std::vector<Terrain> terrains_of(const talus_terrain* terrains, size_t count) {
  std::vector<Terrain> open;
  for (const talus_terrain terrain : array_of(terrains, count, "terrains"))
    open.push_back(*terrain_of(terrain));
  return open;
}

}  // namespace talus::c
