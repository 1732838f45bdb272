#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "export/compass.h"
#include "store/tile_store.h"
#include "talus/core/summary.h"

namespace talus {

/// Triangles in a terrain's own coordinates. Normals and materials may be empty.
struct TerrainMesh {
  std::vector<glm::dvec3> positions;
  /// In ECEF on the globe.
  std::vector<glm::vec3> normals;
  std::vector<uint16_t> materials;
  std::vector<uint32_t> indices;

  [[nodiscard]] int material_of(size_t triangle) const {
    return materials.empty() ? 0 : materials[indices[3 * triangle]];
  }
  /// Appends vertex `from` of `source`, which may be this mesh, and returns its number.
  uint32_t copy_vertex(const TerrainMesh& source, uint32_t from);
};

/// The part of `mesh` over `box`.
[[nodiscard]] TerrainMesh clip_mesh(const TerrainMesh& mesh, const Box2& box);

/// The parts of `mesh` round `centre`, in the order of TileKey's quadrants. A wall that stands on a
/// line between them goes to the part east or north of it.
[[nodiscard]] std::array<TerrainMesh, 4> quarters(const TerrainMesh& mesh,
                                                  const glm::dvec2& centre);

/// Hangs a wall `depth` metres down from each edge along a side of `box`.
void add_skirts(TerrainMesh& mesh, const Box2& box, double depth);

/// A terrain's mesh tiles as a tree whose children always cover their parent's data. On the globe
/// it has only the tiles that reach the data, and a missing child is cut from its parent, as
/// terrain clients do it.
class MeshPyramid {
 public:
  struct Node {
    /// Its height range takes in its descendants'.
    TileEntry entry;
    bool cut_from_parent = false;
  };

  /// Throws an Error that names the terrain if it has no mesh tiles.
  explicit MeshPyramid(std::shared_ptr<const TileStore> store);
  /// The same, but a grid that runs west or south is turned, with a note. The table, the keys and
  /// the meshes then run east and north.
  [[nodiscard]] static MeshPyramid north_up(std::shared_ptr<const TileStore> store,
                                            Summary& summary);

  [[nodiscard]] const TileStore& store() const { return *store_; }
  [[nodiscard]] const TerrainTable& table() const { return table_; }
  [[nodiscard]] bool on_globe() const { return table().frame == Frame::globe; }
  [[nodiscard]] int depth() const { return nodes_.back().entry.key.level; }
  /// Sorted by key.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const Node* find(TileKey key) const;
  [[nodiscard]] std::vector<const Node*> children(const Node& node) const;
  /// The nodes that cover the terrain at `level`, the finest by default: those of that level, and
  /// any coarser leaves. Throws Error for a level that the terrain lacks.
  [[nodiscard]] std::vector<const Node*> cover(std::optional<int> level) const;

  [[nodiscard]] Box2 box(TileKey key) const { return tile_box(root_, key); }
  /// The part of a tile within the terrain's extent.
  [[nodiscard]] Box2 data_box(TileKey key) const;

  /// The whole tile, as decoded.
  [[nodiscard]] TerrainMesh read(const Node& node) const;
  /// The same, but on the globe only the part over `data_box`.
  [[nodiscard]] TerrainMesh read_data(const Node& node) const;

 private:
  void add_missing_children();
  void turn(const Compass& compass);

  std::shared_ptr<const TileStore> store_;
  TerrainTable table_;
  /// From the store's axes to this pyramid's.
  Compass compass_;
  Box2 root_;
  std::vector<Node> nodes_;
};

}  // namespace talus
