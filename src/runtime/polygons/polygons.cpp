#include "talus/runtime/polygons.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>

#include "core/fail.h"
#include "core/files.h"
#include "formats/gzip.h"
#include "formats/vctr/polygon_tree.h"
#include "formats/vctr/vctr.h"
#include "runtime/polygons/tileset_folder.h"
#include "runtime/terrain/placing.h"
#include "store/tile_store.h"

namespace talus {
namespace {

bool triangle_holds(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c, glm::dvec2 point) {
  a -= point;
  b -= point;
  c -= point;
  if (std::min({a.x, b.x, c.x}) > 0 || std::max({a.x, b.x, c.x}) < 0 ||
      std::min({a.y, b.y, c.y}) > 0 || std::max({a.y, b.y, c.y}) < 0) {
    return false;
  }
  // Two triangles compare the same two products for their shared edge, so no point falls between.
  return a.x * b.y >= a.y * b.x && b.x * c.y >= b.y * c.x && c.x * a.y >= c.y * a.x;
}

}  // namespace

struct Polygons::State {
  std::filesystem::path path;
  /// Null for a folder.
  std::shared_ptr<const TileStore> store;
  Frame frame = Frame::globe;
  Placement placement;
  std::vector<PolygonNode> nodes;

  std::mutex mutex;
  /// The tiles of the latest queries, newest first.
  std::deque<std::pair<const PolygonNode*, std::shared_ptr<const PolygonTile>>> recent;

  [[nodiscard]] Bytes bytes_of_tile(const std::string& name) const {
    if (store) {
      const std::optional<TileKey> key = polygon_tile_key(name);
      std::optional<Bytes> bytes = key ? store->read(Layer::polygons, *key) : std::nullopt;
      if (!bytes) fail("{}: has no polygon tile {}.", path.string(), name);
      return std::move(*bytes);
    }
    return files_in(path)(name);
  }

  [[nodiscard]] PolygonTile placed(PolygonTile tile) const {
    for (glm::dvec2& position : tile.positions) position = placement.to_world({position, 0});
    for (PolygonShape& shape : tile.shapes) {
      shape.lowest = placed_height(placement, shape.lowest);
      shape.highest = placed_height(placement, shape.highest);
    }
    return tile;
  }

  [[nodiscard]] PolygonTile read(const PolygonNode& node) const {
    if (node.content.empty()) return {frame};
    Bytes bytes = bytes_of_tile(node.content);
    try {
      if (is_gzip(bytes)) bytes = gunzip(bytes, max_tile_bytes);
      return placed(decode_vctr(bytes, frame).polygons);
    } catch (const Error& error) {
      fail("{}: polygon tile {} is damaged: {}.", path.string(), node.content, error.what());
    }
  }

  [[nodiscard]] std::shared_ptr<const PolygonTile> cached(const PolygonNode& node) {
    constexpr size_t most_tiles = 32;
    std::unique_lock lock(mutex);
    for (const auto& [other, tile] : recent) {
      if (other == &node) return tile;
    }
    lock.unlock();
    auto tile = std::make_shared<const PolygonTile>(read(node));
    lock.lock();
    recent.emplace_front(&node, tile);
    if (recent.size() > most_tiles) recent.pop_back();
    return tile;
  }

  [[nodiscard]] std::optional<std::vector<Attribute>> find(const PolygonNode& node,
                                                           glm::dvec2 point) {
    const Box2 box{node.bounds.low, node.bounds.high};
    if (frame == Frame::globe && !box.contains(point)) {
      point.x -= 360 * std::round((point.x - box.centre().x) / 360);
    }
    // Radians and back may move a border by a rounding error.
    constexpr double slack = 1e-12;
    if (!box.grown(slack).contains(point)) return std::nullopt;
    for (const uint32_t child : node.children) {
      if (auto found = find(nodes[child], point)) return found;
    }
    if (!node.children.empty()) return std::nullopt;
    const std::shared_ptr<const PolygonTile> tile = cached(node);
    if (frame == Frame::globe) {
      // Tiles stop a centimetre short of the poles.
      constexpr double last_latitude = 90 - 2e-7;
      point.y = std::clamp(point.y, -last_latitude, last_latitude);
    }
    const Box2 inner = box.grown(-slack);
    const std::optional<size_t> shape =
        shape_at(*tile, inner.empty() ? point : glm::clamp(point, inner.low, inner.high));
    if (!shape) return std::nullopt;
    return tile->properties_of(tile->shapes[*shape].feature);
  }
};

std::optional<Polygons> Polygons::open_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  const std::filesystem::path file = is_folder ? path / "tileset.json" : path;
  if (is_folder && !std::filesystem::exists(file, ignored)) return std::nullopt;
  auto state = std::make_shared<State>();
  state->path = file.parent_path();
  const Bytes text = read_file(file, max_tile_bytes);
  try {
    state->nodes = decode_polygon_tileset(text_of(text), files_in(state->path));
  } catch (const Error& error) {
    fail("{}: {}.", file.string(), error.what());
  }
  if (state->nodes.empty()) return std::nullopt;
  return Polygons(std::move(state));
}

std::optional<Polygons> Polygons::open(std::shared_ptr<const TileStore> store) {
  if (!store || !store->table().layers.contains(Layer::polygons)) return std::nullopt;
  auto state = std::make_shared<State>();
  state->path = store->name();
  state->frame = store->table().frame;
  state->nodes = build_polygon_tree(state->frame, store->table().layers.at(Layer::polygons).root,
                                    store->index(Layer::polygons));
  state->store = std::move(store);
  if (state->nodes.empty()) return std::nullopt;
  return Polygons(std::move(state));
}

std::optional<Polygons> Polygons::open(const Terrain& terrain) {
  std::optional<Polygons> polygons = open(terrain.store());
  if (!polygons) return polygons;
  const Placement& placement = polygons->state_->placement = terrain.placement();
  for (PolygonNode& node : polygons->state_->nodes) {
    node.bounds = {placement.to_world(node.bounds.low), placement.to_world(node.bounds.high)};
    node.error *= std::max(placement.scale.x, placement.scale.y);
  }
  return polygons;
}

Frame Polygons::frame() const { return state_->frame; }
std::span<const PolygonNode> Polygons::nodes() const { return state_->nodes; }
PolygonTile Polygons::read(const PolygonNode& node) const { return state_->read(node); }

std::optional<std::vector<Attribute>> Polygons::feature_at(glm::dvec2 point) const {
  return state_->find(state_->nodes[0], point);
}

std::optional<size_t> shape_at(const PolygonTile& tile, glm::dvec2 point) {
  for (size_t shape = tile.shapes.size(); shape-- > 0;) {
    const std::span<const uint32_t> indices = tile.indices_of(tile.shapes[shape]);
    for (size_t i = 0; i < indices.size(); i += 3) {
      if (triangle_holds(tile.positions[indices[i]], tile.positions[indices[i + 1]],
                         tile.positions[indices[i + 2]], point)) {
        return shape;
      }
    }
  }
  return std::nullopt;
}

}  // namespace talus
