#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "handles.h"
#include "talus/runtime/imagery.h"
#include "talus/runtime/instances.h"
#include "talus/runtime/polygons.h"
#include "talus/runtime/splat.h"
#include "talus/runtime/water_surface.h"
#include "talus/runtime/world.h"

namespace talus::c {

/// What a talus_terrain stands for. Each other layer opens on first use, placed as the terrain is,
/// and is null if absent.
class OpenTerrain : public Terrain {
 public:
  explicit OpenTerrain(const Terrain& terrain) : Terrain(terrain) {}

  [[nodiscard]] bool has(Layer layer) const { return table().layers.contains(layer); }
  [[nodiscard]] std::shared_ptr<const Splatmaps> splatmaps() const;
  [[nodiscard]] std::shared_ptr<const Instances> instances() const;
  [[nodiscard]] std::shared_ptr<const World> world() const;
  [[nodiscard]] std::shared_ptr<const WaterSurface> water() const;
  [[nodiscard]] std::shared_ptr<const Imagery> imagery() const;
  [[nodiscard]] std::shared_ptr<const Polygons> polygons() const;
  /// The imagery's credit, or empty. It reads no file.
  [[nodiscard]] const char* attribution() const;

 private:
  template <class T>
  using Opened = std::optional<std::shared_ptr<const T>>;
  template <class T, class Open>
  std::shared_ptr<const T> once(Opened<T>& layer, Open open) const;

  mutable std::mutex mutex_;
  mutable Opened<Splatmaps> splatmaps_;
  mutable Opened<Instances> instances_;
  mutable Opened<World> world_;
  mutable Opened<WaterSurface> water_;
  mutable Opened<Imagery> imagery_;
  mutable Opened<Polygons> polygons_;
  mutable Opened<std::string> attribution_;
};

inline std::shared_ptr<const OpenTerrain> terrain_of(talus_terrain terrain) {
  return handles<const OpenTerrain>().get(terrain.id);
}

[[nodiscard]] std::vector<Terrain> terrains_of(const talus_terrain* terrains, size_t count);

/// Each library defines this, since only libtalus opens URLs.
[[nodiscard]] Terrain open_location(const char* location, const TerrainOptions& options);

}  // namespace talus::c
