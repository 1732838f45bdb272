#pragma once

#include <map>
#include <string_view>

#include "formats/height_tile.h"
#include "talus/formats/world_tile.h"
#include "world/solids/facet.h"
#include "world/world_rules.h"

namespace talus {

/// Gathers a world's facets and edges into the tiles of its layer.
class WorldChunks {
 public:
  WorldChunks(const HeightfieldLayout& layout, const WorldRules& rules);

  /// Those of the parts that the rules build.
  [[nodiscard]] const std::vector<WorldMaterial>& materials() const { return materials_; }
  [[nodiscard]] const std::map<TileKey, WorldTile>& tiles() const { return tiles_; }

  /// Cuts it at the sides of the tiles, and at the terrain's edge.
  void add(std::string_view material, const Facet& facet);
  void add(RoadEdge edge);

 private:
  [[nodiscard]] glm::ivec2 tile_at(glm::dvec2 point) const;
  [[nodiscard]] WorldTile& tile(glm::ivec2 place, double height);

  Box2 root_;
  Box2 extent_;
  int level_ = 0;
  std::vector<WorldMaterial> materials_;
  std::map<TileKey, WorldTile> tiles_;
};

}  // namespace talus
