#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/files.h"
#include "describe/describe.h"
#include "formats/vctr/polygon_tree.h"
#include "inputs/crs/crs.h"
#include "runtime/polygons/tileset_folder.h"
#include "store/tile_store.h"

namespace talus {
namespace {

/// Any tileset's tree, as far as counting its tiles needs.
std::vector<PolygonNode> outline_of_tileset(const nlohmann::json& root) {
  std::vector<PolygonNode> nodes;
  for (std::vector tiles{&root}; nodes.size() < tiles.size();) {
    const nlohmann::json& tile = *tiles[nodes.size()];
    PolygonNode& node = nodes.emplace_back();
    node.error = tile.value("geometricError", 0.0);
    if (tile.contains("content") || tile.contains("contents")) node.content = "some";
    if (!tile.contains("children")) continue;
    for (const nlohmann::json& child : tile.at("children")) {
      node.children.push_back(static_cast<uint32_t>(tiles.size()));
      tiles.push_back(&child);
    }
  }
  return nodes;
}

/// Counts the tiles that have content, level by level.
void describe_tileset_levels(const std::vector<PolygonNode>& nodes, Summary& summary) {
  Summary::Table rows;
  for (std::vector<uint32_t> level{0}; !level.empty();) {
    std::vector<uint32_t> below;
    int64_t tiles = 0;
    double error = 0;
    for (const uint32_t number : level) {
      const PolygonNode& node = nodes[number];
      tiles += node.content.empty() ? 0 : 1;
      error = std::max(error, node.error);
      below.insert(below.end(), node.children.begin(), node.children.end());
    }
    summary.count("tiles", tiles);
    Summary& row = rows.emplace_back();
    row.set("depth", rows.size() - 1);
    row.set("tiles", tiles);
    row.set("geometric_error_m", error);
    level = std::move(below);
  }
  summary.set("levels", std::move(rows));
}

}  // namespace

Summary describe_tileset(const std::filesystem::path& path) {
  const Bytes bytes = read_file(path, max_tile_bytes);
  Summary summary;
  try {
    const nlohmann::json tileset = nlohmann::json::parse(text_of(bytes));
    const std::vector<PolygonNode> nodes =
        decode_polygon_tileset(text_of(bytes), files_in(path.parent_path()));
    summary.set("kind", std::string(nodes.empty() ? "3D Tiles" : "polygon tiles"));
    summary.set("version", tileset.at("asset").value("version", ""));
    if (!nodes.empty()) {
      const Box3& bounds = nodes.front().bounds;
      describe_place(wgs84_crs, {bounds.low, bounds.high}, summary);
      summary.set("lowest_m", bounds.low.z);
      summary.set("highest_m", bounds.high.z);
    }
    describe_tileset_levels(nodes.empty() ? outline_of_tileset(tileset.at("root")) : nodes,
                            summary);
  } catch (const nlohmann::json::exception& error) {
    fail("{}: this is not a tileset: {}.", path.string(), error.what());
  } catch (const Error& error) {
    fail("{}: {}.", path.string(), error.what());
  }
  return summary;
}

}  // namespace talus
