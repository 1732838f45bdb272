#include <algorithm>
#include <nlohmann/json.hpp>

#include "archive/tile_store.h"
#include "core/fail.h"
#include "core/files.h"
#include "describe/describe.h"
#include "formats/vctr/polygon_tree.h"
#include "inputs/crs/crs.h"

namespace talus {
namespace {

/// Counts the tiles that have content, level by level.
void describe_tileset_levels(const nlohmann::json& root, Summary& summary) {
  Summary::Table rows;
  for (std::vector level{&root}; !level.empty();) {
    std::vector<const nlohmann::json*> below;
    int64_t tiles = 0;
    double error = 0;
    for (const nlohmann::json* node : level) {
      tiles += node->contains("content") || node->contains("contents") ? 1 : 0;
      error = std::max(error, node->value("geometricError", 0.0));
      if (!node->contains("children")) continue;
      for (const nlohmann::json& child : node->at("children")) below.push_back(&child);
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
    const std::vector<PolygonNode> nodes = decode_polygon_tileset(text_of(bytes));
    summary.set("kind", std::string(nodes.empty() ? "3D Tiles" : "polygon tiles"));
    summary.set("version", tileset.at("asset").value("version", ""));
    if (!nodes.empty()) {
      const Box3& bounds = nodes.front().bounds;
      describe_place(wgs84_crs, {bounds.low, bounds.high}, summary);
      summary.set("lowest_m", bounds.low.z);
      summary.set("highest_m", bounds.high.z);
    }
    describe_tileset_levels(tileset.at("root"), summary);
  } catch (const nlohmann::json::exception& error) {
    fail("{}: this is not a tileset: {}.", path.string(), error.what());
  } catch (const Error& error) {
    fail("{}: {}.", path.string(), error.what());
  }
  return summary;
}

}  // namespace talus
