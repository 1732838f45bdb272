#include "formats/vctr/polygon_tree.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>

#include "core/globe.h"
#include "core/text.h"
#include "formats/ordered_json.h"
#include "formats/tile_name.h"
#include "formats/vctr/json_part.h"
#include "formats/vctr/region.h"

namespace talus {
namespace {

OrderedJson tileset_node(std::span<const PolygonNode> nodes, size_t number) {
  const PolygonNode& node = nodes[number];
  const Box3& box = node.bounds;
  OrderedJson json;
  json["boundingVolume"]["region"] = {glm::radians(box.low.x),
                                      glm::radians(box.low.y),
                                      glm::radians(box.high.x - (box.high.x > 180 ? 360 : 0)),
                                      glm::radians(box.high.y),
                                      box.low.z,
                                      box.high.z};
  json["geometricError"] = node.error;
  if (number == 0) json["refine"] = "REPLACE";
  if (!node.content.empty()) json["content"]["uri"] = node.content;
  for (const uint32_t child : node.children) json["children"].push_back(tileset_node(nodes, child));
  return json;
}

std::string tileset_content(const vctr::Json& tile) {
  const vctr::Json& content = json_member(tile, "content");
  const vctr::Json& uri = json_member(content, content.contains("uri") ? "uri" : "url");
  return uri.is_string() ? uri.get<std::string>() : std::string();
}

bool holds_vctr_tiles(const vctr::Json& tile) {
  const vctr::Json& children = json_member(tile, "children");
  return lower_case(tileset_content(tile)).ends_with(".vctr") ||
         (children.is_array() && std::any_of(children.begin(), children.end(), holds_vctr_tiles));
}

void read_tileset_node(const vctr::Json& tile, std::vector<PolygonNode>& nodes) {
  const size_t number = nodes.size();
  const vctr::Json& error = json_member(tile, "geometricError");
  if (!error.is_number()) fail("a tile has no geometricError");
  const vctr::Json& region = json_member(json_member(tile, "boundingVolume"), "region");
  nodes.push_back(
      {vctr::parse_region(region, Frame::globe), error.get<double>(), tileset_content(tile)});
  const vctr::Json& children = json_member(tile, "children");
  if (!children.is_array()) return;
  for (const vctr::Json& child : children) {
    nodes[number].children.push_back(static_cast<uint32_t>(nodes.size()));
    read_tileset_node(child, nodes);
  }
}

// Across the antimeridian the short way round, where that is narrower.
Box3 tighten_across_antimeridian(const PolygonNode& root, std::span<const PolygonNode> nodes) {
  Box3 wrapped;
  for (const uint32_t child : root.children) {
    const Box3& box = nodes[child].bounds;
    const glm::dvec3 shift(box.centre().x < 0 ? 360 : 0, 0, 0);
    wrapped.add(Box3{box.low + shift, box.high + shift});
  }
  return wrapped.size().x < root.bounds.size().x - 1 ? wrapped : root.bounds;
}

}  // namespace

Box2 polygon_tile_box(Frame frame, const Box2& root, TileKey key) {
  const Box2 square = tile_box(root, key);
  return frame == Frame::globe ? square.intersection({{-180, -90}, {180, 90}}) : square;
}

std::string polygon_tile_name(TileKey key) { return to_string(key) + ".vctr"; }

std::optional<TileKey> polygon_tile_key(std::string_view name) {
  return parse_tile_name(name, ".vctr");
}

double diagonal_in_metres(Frame frame, const Box2& box) {
  if (frame == Frame::local) return glm::length(box.size());
  const glm::dvec2 metres(globe::degree_size(std::clamp(0.0, box.low.y, box.high.y)).x,
                          globe::degree_size(90).y);
  return glm::length(box.size() * metres);
}

std::vector<PolygonNode> build_polygon_tree(Frame frame, const Box2& root,
                                            std::span<const TileEntry> index) {
  if (index.empty()) return {};
  // A tile in which everything was too small to draw is not stored, but is still a node.
  const int top = index.front().key.level;
  std::map<TileKey, const TileEntry*> entries;
  for (const TileEntry& entry : index) {
    entries[entry.key] = &entry;
    TileKey key = entry.key;
    while (key.level > top && entries.emplace(key.parent(), nullptr).second) key = key.parent();
  }
  std::vector<PolygonNode> nodes(1);
  std::map<TileKey, uint32_t> numbers;
  for (const auto& [key, entry] : entries) {
    const auto number = numbers[key] = static_cast<uint32_t>(nodes.size());
    nodes[key.level == top ? 0 : numbers[key.parent()]].children.push_back(number);
    const Box2 box = polygon_tile_box(frame, root, key);
    constexpr double finest_coarse_grid = 1057;
    const double error =
        entry != nullptr ? entry->error : diagonal_in_metres(frame, box) / finest_coarse_grid;
    PolygonNode& node = nodes.emplace_back(PolygonNode{{}, polygon_error_factor * error});
    if (entry == nullptr) continue;
    node.bounds = {{box.low, entry->lowest}, {box.high, entry->highest}};
    node.content = polygon_tile_name(key);
  }
  for (size_t i = nodes.size(); i-- > 0;) {
    PolygonNode& node = nodes[i];
    if (node.children.empty()) node.error = 0;
    for (const uint32_t child : node.children) {
      node.bounds.add(nodes[child].bounds);
      node.error = std::max(node.error, nodes[child].error);
    }
  }
  PolygonNode& whole = nodes[0];
  if (frame == Frame::globe) whole.bounds = tighten_across_antimeridian(whole, nodes);
  const double size = diagonal_in_metres(frame, {whole.bounds.low, whole.bounds.high});
  whole.error = std::max(whole.error, polygon_error_factor * size);
  return nodes;
}

std::string encode_polygon_tileset(std::span<const PolygonNode> nodes, std::string_view extras) {
  if (nodes.empty()) fail("a tileset needs a tile");
  OrderedJson json;
  json["asset"] = {{"version", "1.0"}, {"generator", "talus"}};
  json["geometricError"] = nodes[0].error;
  json["extras"] = vctr::parse_object(extras, "description of the polygons");
  json["root"] = tileset_node(nodes, 0);
  return compact_text(json) + '\n';
}

std::vector<PolygonNode> decode_polygon_tileset(std::string_view text) {
  const vctr::Json tileset = vctr::parse_object(text, "tileset");
  const vctr::Json& root = json_member(tileset, "root");
  if (!root.is_object()) fail("the tileset has no root");
  std::vector<PolygonNode> nodes;
  if (holds_vctr_tiles(root)) read_tileset_node(root, nodes);
  return nodes;
}

}  // namespace talus
