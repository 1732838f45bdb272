#include "export/polygons/polygon_files.h"

#include <algorithm>
#include <ranges>

#include "core/fail.h"
#include "core/globe.h"
#include "formats/vctr/polygon_tree.h"
#include "formats/vctr/vctr.h"

namespace talus {
namespace {

/// Moves a local terrain's polygons to where the terrain stands on the globe.
class PolygonPlacer {
 public:
  explicit PolygonPlacer(LocalToGlobe to_globe) : to_globe_(std::move(to_globe)) {}

  [[nodiscard]] Box3 place(const Box3& local) const {
    std::vector<glm::dvec3> samples;
    for (const double x : {local.low.x, local.centre().x, local.high.x}) {
      for (const double y : {local.low.y, local.centre().y, local.high.y}) {
        samples.insert(samples.end(), {{x, y, local.low.z}, {x, y, local.high.z}});
      }
    }
    move(samples);
    Box3 box;
    for (const glm::dvec3& sample : samples) box.add(sample);
    box.high.z += sag_over(local);
    return box;
  }

  /// `square` is the ground that the tile covers.
  void place(VctrTile& tile, const Box2& square) const {
    PolygonTile& polygons = tile.polygons;
    const double middle = tile.region.centre().z;
    std::vector<glm::dvec3> moved;
    for (const glm::dvec2& position : polygons.positions) moved.emplace_back(position, middle);
    for (const glm::dvec2 corner :
         {square.low, {square.high.x, square.low.y}, square.high, {square.low.x, square.high.y}}) {
      moved.emplace_back(corner, middle);
    }
    move(moved);
    tile.cut_corners.assign(moved.end() - 4, moved.end());
    moved.resize(polygons.positions.size());
    tile.region = {};
    for (PolygonShape& shape : polygons.shapes) {
      Box3 local;
      Box3 box;
      for (const uint32_t index : polygons.indices_of(shape)) {
        local.add(glm::dvec3(polygons.positions[index], 0));
        box.add(moved[index]);
      }
      shape.lowest += static_cast<float>(box.low.z - middle);
      shape.highest += static_cast<float>(box.high.z - middle + sag_over(local));
      tile.region.add(
          Box3{{box.low.x, box.low.y, shape.lowest}, {box.high.x, box.high.y, shape.highest}});
    }
    std::ranges::copy(moved, polygons.positions.begin());
    polygons.frame = Frame::globe;
  }

 private:
  // Longitudes stay continuous, passing 180 rather than -180.
  void move(std::span<glm::dvec3> positions) const {
    to_globe_(positions);
    const bool near_antimeridian =
        std::ranges::any_of(positions, [](const glm::dvec3& position) { return position.x > 90; });
    for (glm::dvec3& position : positions) {
      if (near_antimeridian && position.x < -90) position.x += 360;
    }
  }

  static double sag_over(const Box3& local) {
    const double diagonal = diagonal_in_metres(Frame::local, {local.low, local.high});
    return diagonal * diagonal / (8 * globe::polar_radius);
  }

  LocalToGlobe to_globe_;
};

class PolygonFiles final : public TileFiles {
 public:
  PolygonFiles(std::shared_ptr<const TileStore> store, std::vector<PolygonNode> nodes,
               LocalToGlobe to_globe)
      : store_(std::move(store)), frame_(store_->table().frame), placer_(std::move(to_globe)) {
    for (PolygonNode& node : nodes) {
      if (frame_ == Frame::local) node.bounds = placer_.place(node.bounds);
      if (!node.content.empty()) names_.push_back(node.content);
    }
    for (PolygonNode& node : std::views::reverse(nodes)) {
      for (const uint32_t child : node.children) {
        // Across the antimeridian, a parent's and a child's longitudes may differ by 360 degrees.
        const Box3& inner = nodes[child].bounds;
        if (frame_ == Frame::local && node.bounds.intersects(inner)) node.bounds.add(inner);
      }
    }
    tilesets_ = encode_polygon_tileset(nodes, store_->table().layers.at(Layer::polygons).details);
    for (const auto& [name, text] : tilesets_) names_.push_back(name);
  }

  [[nodiscard]] std::vector<std::string> names() const override { return names_; }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (const auto found = tilesets_.find(std::string(name)); found != tilesets_.end())
      return bytes_from(found->second);
    const std::optional<TileKey> key = polygon_tile_key(name);
    std::optional<Bytes> bytes = key ? store_->read(Layer::polygons, *key) : std::nullopt;
    if (!bytes || (frame_ == Frame::globe && vctr_layout(*bytes) == PolygonLayout::cesium)) {
      return bytes;
    }
    try {
      VctrTile tile = decode_vctr(*bytes, frame_);
      const Box2 square =
          polygon_tile_box(frame_, store_->table().layers.at(Layer::polygons).root, *key);
      if (frame_ == Frame::local) {
        placer_.place(tile, square);
      } else {
        tile.region = {{square.low, tile.region.low.z}, {square.high, tile.region.high.z}};
      }
      tile.layout = PolygonLayout::cesium;
      return encode_vctr(tile);
    } catch (const Error& error) {
      fail("{}: polygon tile {}: {}.", store_->name(), name, error.what());
    }
  }

 private:
  std::shared_ptr<const TileStore> store_;
  Frame frame_;
  PolygonPlacer placer_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> tilesets_;
};

}  // namespace

std::unique_ptr<const TileFiles> polygon_files(std::shared_ptr<const TileStore> store,
                                               LocalToGlobe to_globe) {
  const TerrainTable& table = store->table();
  if (!table.layers.contains(Layer::polygons)) return nullptr;
  std::vector<PolygonNode> nodes = build_polygon_tree(
      table.frame, table.layers.at(Layer::polygons).root, store->index(Layer::polygons));
  if (nodes.empty()) return nullptr;
  if (table.frame == Frame::local && !to_globe) {
    fail("{}: its polygons have no place on the globe.", store->name());
  }
  return std::make_unique<PolygonFiles>(std::move(store), std::move(nodes), std::move(to_globe));
}

}  // namespace talus
