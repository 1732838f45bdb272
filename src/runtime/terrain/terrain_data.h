#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/heightfield/heightfield.h"
#include "runtime/mesh/mesh_surface.h"
#include "talus/runtime/terrain.h"

namespace talus::detail {

/// What the copies of a Terrain share. It has a heightfield or a mesh, never both.
struct TerrainData {
  /// For messages.
  std::string name;
  std::shared_ptr<const TileStore> store;
  TerrainTable table;
  std::vector<Material> materials;
  std::vector<std::string> warnings;
  std::unique_ptr<const Heightfield> heightfield;
  std::unique_ptr<const MeshSurface> mesh;

  [[nodiscard]] const Surface& surface() const {
    if (heightfield) return *heightfield;
    return *mesh;
  }
  /// These throw an Error that says what to do if the surface is the other kind.
  [[nodiscard]] const Heightfield& need_heightfield() const;
  [[nodiscard]] const MeshSurface& need_mesh() const;
};

}  // namespace talus::detail
