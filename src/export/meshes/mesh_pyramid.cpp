#include "export/meshes/mesh_pyramid.h"

#include <algorithm>

#include "core/fail.h"

namespace talus {
namespace {

TileKey key_of_node(const MeshPyramid::Node& node) { return node.entry.key; }

TileKey turned_key(const Compass& compass, TileKey key) {
  if (!compass.turns()) return key;
  const glm::ivec2 cell = compass.turned_cell({key.x, key.y}, glm::ivec2(1 << key.level));
  return {key.level, cell.x, cell.y};
}

}  // namespace

MeshPyramid::MeshPyramid(std::shared_ptr<const TileStore> store)
    : store_(std::move(store)), table_(store_->table()) {
  if (const auto layer = table().layers.find(Layer::mesh); layer != table().layers.end()) {
    root_ = layer->second.root;
    for (const TileEntry& entry : store_->index(Layer::mesh)) {
      if (!on_globe() || !data_box(entry.key).empty()) nodes_.push_back({entry});
    }
  }
  if (nodes_.empty()) {
    fail("{}: has no mesh tiles. Make them with `talus cook`.", store_->name());
  }
  if (on_globe()) add_missing_children();
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    for (const Node* child : children(*node)) {
      node->entry.lowest = std::min(node->entry.lowest, child->entry.lowest);
      node->entry.highest = std::max(node->entry.highest, child->entry.highest);
    }
  }
}

MeshPyramid MeshPyramid::north_up(std::shared_ptr<const TileStore> store, Summary& summary) {
  MeshPyramid pyramid(std::move(store));
  const Compass compass = pyramid.on_globe() ? Compass() : Compass::of(pyramid.table().crs);
  if (!compass.turns()) return pyramid;
  pyramid.turn(compass);
  summary.note(std::string(turned_note));
  return pyramid;
}

void MeshPyramid::turn(const Compass& compass) {
  compass_ = compass;
  root_ = table_.layers.at(Layer::mesh).root = compass.turned(root_);
  table_.extent = compass.turned(table_.extent);
  table_.crs = east_north_crs(table_.crs);
  for (Node& node : nodes_) node.entry.key = turned_key(compass, node.entry.key);
  std::ranges::sort(nodes_, {}, key_of_node);
}

void MeshPyramid::add_missing_children() {
  std::vector<Node> missing;
  for (const Node& node : nodes_) {
    if (children(node).empty()) continue;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      Node child{node.entry, true};
      child.entry.key = node.entry.key.child(quadrant);
      if (find(child.entry.key) == nullptr && !data_box(child.entry.key).empty()) {
        missing.push_back(child);
      }
    }
  }
  nodes_.insert(nodes_.end(), missing.begin(), missing.end());
  std::ranges::sort(nodes_, {}, key_of_node);
}

const MeshPyramid::Node* MeshPyramid::find(TileKey key) const {
  const auto found = std::ranges::lower_bound(nodes_, key, {}, key_of_node);
  return found != nodes_.end() && found->entry.key == key ? &*found : nullptr;
}

std::vector<const MeshPyramid::Node*> MeshPyramid::children(const Node& node) const {
  std::vector<const Node*> found;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (const Node* child = find(node.entry.key.child(quadrant))) found.push_back(child);
  }
  return found;
}

std::vector<const MeshPyramid::Node*> MeshPyramid::cover(std::optional<int> level) const {
  const int wanted = level.value_or(depth());
  if (wanted < 0 || wanted > depth()) {
    fail("{}: has no level {}. Choose a --level from 0 to {}.", store_->name(), wanted, depth());
  }
  std::vector<const Node*> chosen;
  for (const Node& node : nodes_) {
    const int own = node.entry.key.level;
    if (own == wanted || (own < wanted && children(node).empty())) chosen.push_back(&node);
  }
  return chosen;
}

Box2 MeshPyramid::data_box(TileKey key) const {
  const Box2 whole = box(key);
  const Box2& extent = table().extent;
  if (!on_globe()) return whole.intersection(extent.grown(0.01));
  Box2 data;
  for (const glm::dvec2 turn : {glm::dvec2(0), glm::dvec2(-360, 0)}) {
    const Box2 part = whole.intersection({extent.low + turn, extent.high + turn});
    if (part.size().x > 0 && part.size().y > 0) data.add(part);
  }
  return data;
}

TerrainMesh MeshPyramid::read(const Node& node) const {
  const Compass back = compass_.inverse();
  const TileKey key =
      turned_key(back, node.cut_from_parent ? node.entry.key.parent() : node.entry.key);
  MeshTile tile = store_->read_mesh(key);
  TerrainMesh mesh{vertex_positions(tile, tile_box(back.turned(root_), key)),
                   {},
                   std::move(tile.materials),
                   std::move(tile.indices)};
  mesh.normals.reserve(tile.normals.size());
  for (const OctNormal normal : tile.normals) mesh.normals.emplace_back(decode_normal(normal));
  if (table().materials.empty()) mesh.materials.clear();
  if (!mesh.materials.empty() && std::ranges::max(mesh.materials) >= table().materials.size()) {
    fail("{}: tile {} uses a material that the terrain lacks. Cook it again from its sources.",
         store_->name(), to_string(key));
  }
  compass_.turn_mesh(mesh.positions, mesh.normals, mesh.indices);
  return node.cut_from_parent ? clip_mesh(mesh, box(node.entry.key)) : mesh;
}

TerrainMesh MeshPyramid::read_data(const Node& node) const {
  const Box2 data = data_box(node.entry.key);
  return on_globe() && data != box(node.entry.key) ? clip_mesh(read(node), data) : read(node);
}

}  // namespace talus
