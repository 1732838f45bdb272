#include "export/polygons/polygon_files.h"

#include <cmath>

#include "core/fail.h"
#include "core/globe.h"
#include "formats/vctr/polygon_tree.h"
#include "formats/vctr/vctr.h"

namespace talus {
namespace {

/// Moves a local terrain's polygons to where its tangent plane stands on the globe.
class PolygonPlacer {
 public:
  explicit PolygonPlacer(const glm::dmat4& local_to_ecef) : local_to_ecef_(local_to_ecef) {}

  /// Continuous in longitude around `near`.
  [[nodiscard]] glm::dvec3 place(const glm::dvec3& local, double near) const {
    glm::dvec3 position = globe::from_ecef(glm::dvec3(local_to_ecef_ * glm::dvec4(local, 1)));
    position.x -= 360 * std::round((position.x - near) / 360);
    return position;
  }

  [[nodiscard]] Box3 place(const Box3& local) const {
    const double near = place(local.centre(), 0).x;
    Box3 box;
    for (const double x : {local.low.x, local.centre().x, local.high.x}) {
      for (const double y : {local.low.y, local.centre().y, local.high.y}) {
        box.add(place({x, y, local.low.z}, near));
        box.add(place({x, y, local.high.z}, near));
      }
    }
    return starting_on_the_map(box);
  }

  void place(VctrTile& tile) const {
    PolygonTile& polygons = tile.polygons;
    const std::vector<glm::dvec2> local = polygons.positions;
    const double middle = tile.region.centre().z;
    const double near = place(tile.region).centre().x;
    tile.region = {};
    for (PolygonShape& shape : polygons.shapes) {
      Box3 box;
      double rise = 0;
      for (const uint32_t index : polygons.indices_of(shape)) {
        const glm::dvec3 position = place({local[index], middle}, near);
        polygons.positions[index] = position;
        box.add(position);
        rise = position.z - middle;
      }
      // Both caps are flat, as is the plane, so the spread of the corners' heights covers them.
      shape.lowest += static_cast<float>(rise - box.size().z);
      shape.highest += static_cast<float>(rise + box.size().z);
      box.low.z = shape.lowest;
      box.high.z = shape.highest;
      tile.region.add(box);
    }
    polygons.frame = Frame::globe;
  }

 private:
  static Box3 starting_on_the_map(Box3 box) {
    const glm::dvec3 shift(box.low.x < -180 ? 360 : 0, 0, 0);
    return {box.low + shift, box.high + shift};
  }

  glm::dmat4 local_to_ecef_;
};

class PolygonFiles final : public TileFiles {
 public:
  PolygonFiles(std::shared_ptr<const TileStore> store, std::vector<PolygonNode> nodes,
               const glm::dmat4& local_to_ecef)
      : store_(std::move(store)), frame_(store_->table().frame), placer_(local_to_ecef) {
    for (PolygonNode& node : nodes) {
      if (frame_ == Frame::local) node.bounds = placer_.place(node.bounds);
      if (!node.content.empty()) names_.push_back(node.content);
    }
    tileset_ = encode_polygon_tileset(nodes, store_->table().layers.at(Layer::polygons).details);
  }

  [[nodiscard]] std::vector<std::string> names() const override { return names_; }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == names_[0]) return bytes_from(tileset_);
    const std::optional<TileKey> key = polygon_tile_key(name);
    std::optional<Bytes> bytes = key ? store_->read(Layer::polygons, *key) : std::nullopt;
    if (!bytes || (frame_ == Frame::globe && vctr_layout(*bytes) == PolygonLayout::cesium)) {
      return bytes;
    }
    try {
      VctrTile tile = decode_vctr(*bytes, frame_);
      if (frame_ == Frame::local) placer_.place(tile);
      tile.layout = PolygonLayout::cesium;
      return encode_vctr(tile);
    } catch (const Error& error) {
      fail("{}: polygon tile {}: {}.", store_->path().string(), name, error.what());
    }
  }

 private:
  std::shared_ptr<const TileStore> store_;
  Frame frame_;
  PolygonPlacer placer_;
  std::vector<std::string> names_{"tileset.json"};
  std::string tileset_;
};

}  // namespace

std::unique_ptr<const TileFiles> polygon_files(std::shared_ptr<const TileStore> store,
                                               const glm::dmat4& local_to_ecef) {
  const TerrainTable& table = store->table();
  if (!table.layers.contains(Layer::polygons)) return nullptr;
  std::vector<PolygonNode> nodes = build_polygon_tree(
      table.frame, table.layers.at(Layer::polygons).root, store->index(Layer::polygons));
  if (nodes.empty()) return nullptr;
  return std::make_unique<PolygonFiles>(std::move(store), std::move(nodes), local_to_ecef);
}

}  // namespace talus
