#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "talus/formats/polygon_tile.h"
#include "talus/runtime/terrain.h"

namespace talus {

class TileStore;

/// What `talus polygons` made. Copies are cheap. Safe to use from several threads.
class Polygons {
 public:
  /// Opens an archive's polygon layer, or a folder with a tileset.json of vctr tiles from any
  /// program. Nothing if there are no polygons. Throws an Error that names a damaged one.
  [[nodiscard]] static std::optional<Polygons> open(const std::filesystem::path& path);
  /// The same, for a store that is already open.
  [[nodiscard]] static std::optional<Polygons> open(std::shared_ptr<const TileStore> store);
  /// The same, with every position placed as `terrain` is.
  [[nodiscard]] static std::optional<Polygons> open(const Terrain& terrain);

  [[nodiscard]] Frame frame() const;
  /// The root comes first, and parents before their children.
  [[nodiscard]] std::span<const PolygonNode> nodes() const;
  /// Reads a node's tile, which is empty if it has no content. Throws an Error that names the tile
  /// if it is missing or damaged.
  [[nodiscard]] PolygonTile read(const PolygonNode& node) const;

  /// The properties of the feature at a point, from the finest tiles. Where features overlap, it is
  /// the smallest; in another program's tiles, the last. May wait for the disk.
  [[nodiscard]] std::optional<std::vector<Attribute>> feature_at(glm::dvec2 point) const;

 private:
  struct State;
  [[nodiscard]] static std::optional<Polygons> open_folder(const std::filesystem::path& path);
  explicit Polygons(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

/// The position in `tile.shapes` of the last shape that holds the point, its edge included.
[[nodiscard]] std::optional<size_t> shape_at(const PolygonTile& tile, glm::dvec2 point);

/// Polygons extruded into closed prisms, for drawing them on terrain. Ground inside a prism lies
/// inside its polygon, so a stencil test finds the pixels to colour.
struct ShadowVolumes {
  /// In ECEF on the globe, else in the terrain's coordinates.
  glm::dvec3 centre{0};
  /// Relative to the centre.
  std::vector<glm::vec3> positions;
  /// Three for each triangle, counter-clockwise from outside.
  std::vector<uint32_t> indices;
  /// One for each of the tile's shapes, with ranges of these indices.
  std::vector<PolygonShape> shapes;
};

struct ExtrudeOptions {
  /// On the globe, triangles are halved until they sag at most this many metres below the
  /// ellipsoid, or their edges are 1/256 of the tile's size. Tops are raised by the sag that is
  /// left.
  double max_sag = 10;
};

/// Extrudes each shape from its lowest to its highest. Only the triangles are used, so a tile may
/// be put together by hand.
[[nodiscard]] ShadowVolumes extrude(const PolygonTile& tile, const ExtrudeOptions& options = {});

}  // namespace talus
