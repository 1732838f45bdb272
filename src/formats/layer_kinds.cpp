#include "formats/layer_kinds.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace talus {
namespace {

/// In the order of Layer's numbers.
constexpr std::array<LayerKind, 9> all_layer_kinds{{
    {.layer = Layer::mesh,
     .name = "mesh",
     .command = "cook",
     .job = Layer::mesh,
     .method_version = 4,
     .is_ground = true,
     .heights_from_tiles = true,
     .has_shards = true},
    {.layer = Layer::height,
     .name = "height",
     .command = "bake",
     .job = Layer::height,
     .method_version = 3,
     .is_ground = true,
     .has_shards = true},
    {.layer = Layer::normal,
     .name = "normal",
     .command = "bake",
     .job = Layer::height,
     .method_version = 1,
     .made_from = {Layer::height},
     .follows_grid = true,
     .has_shards = true},
    {.layer = Layer::splat,
     .name = "splat",
     .command = "paint",
     .job = Layer::splat,
     .method_version = 1,
     .made_from = {Layer::height, Layer::world},
     .follows_grid = true,
     .has_shards = true},
    {.layer = Layer::instances,
     .name = "instances",
     .command = "paint",
     .job = Layer::splat,
     .method_version = 1,
     .made_from = {Layer::height, Layer::world},
     .follows_grid = true,
     .has_shards = true},
    {.layer = Layer::polygons,
     .name = "polygons",
     .command = "polygons",
     .job = Layer::polygons,
     .method_version = 2,
     .made_from = {Layer::mesh, Layer::height},
     .heights_from_tiles = true,
     .has_shards = true},
    {.layer = Layer::world,
     .name = "world",
     .command = "build",
     .job = Layer::world,
     .method_version = 1,
     .made_from = {Layer::height},
     .follows_grid = true,
     .heights_from_tiles = true},
    {.layer = Layer::imagery,
     .name = "imagery",
     .command = "imagery",
     .job = Layer::imagery,
     .method_version = 1,
     .has_shards = true},
    {.layer = Layer::buildings,
     .name = "buildings",
     .command = "buildings",
     .job = Layer::buildings,
     .method_version = 1,
     .made_from = {Layer::mesh, Layer::height},
     .heights_from_tiles = true},
}};

/// Identical tiles in a different place count as a different layer.
bool is_same_layer(Layer layer, const TerrainTable& a, const TerrainTable& b) {
  if (!a.layers.contains(layer) || !b.layers.contains(layer))
    return a.layers.contains(layer) == b.layers.contains(layer);
  const auto essence = [layer](const TerrainTable& table) {
    const LayerInfo& info = table.layers.at(layer);
    return std::tie(info.digest, info.root, info.details, table.crs);
  };
  return essence(a) == essence(b);
}

}  // namespace

std::span<const LayerKind> layer_kinds() { return all_layer_kinds; }

const LayerKind& kind_of(Layer layer) { return all_layer_kinds.at(static_cast<size_t>(layer)); }

std::string_view to_string(Layer layer) { return kind_of(layer).name; }

std::vector<Layer> layers_of_job(Layer job) {
  std::vector<Layer> layers;
  for (const LayerKind& kind : all_layer_kinds) {
    if (kind.job == job) layers.push_back(kind.layer);
  }
  return layers;
}

int method_version_of_job(Layer job) {
  int sum = 0;
  for (const LayerKind& kind : all_layer_kinds) sum += kind.job == job ? kind.method_version : 0;
  return sum;
}

bool is_stale(Layer layer, const LayerInfo& info) {
  // Method version 0 marks a layer that another program made.
  return info.stale || (info.rules != 0 && info.rules < kind_of(layer).oldest_sound_version);
}

bool has_ground(const TerrainTable& table) {
  return std::ranges::any_of(table.layers,
                             [](const auto& layer) { return kind_of(layer.first).is_ground; });
}

void derive_totals(TerrainTable& table) {
  const bool ground_only = has_ground(table);
  table.vertical_datum.clear();
  table.materials.clear();
  Box3 bounds;
  for (const auto& [layer, info] : table.layers) {
    if (ground_only && !kind_of(layer).is_ground) continue;
    if (table.vertical_datum.empty()) table.vertical_datum = info.vertical_datum;
    if (table.materials.empty()) table.materials = info.materials;
    bounds.add(Box3{{info.extent.low, info.lowest}, {info.extent.high, info.highest}});
  }
  table.extent = {bounds.low, bounds.high};
  table.lowest = table.layers.empty() ? 0 : bounds.low.z;
  table.highest = table.layers.empty() ? 0 : bounds.high.z;
}

void mark_stale_layers(TerrainTable& table, const TerrainTable& before, Layer job) {
  for (const Layer written : layers_of_job(job)) {
    if (is_same_layer(written, table, before)) continue;
    for (auto& [layer, info] : table.layers) {
      const LayerKind& kind = kind_of(layer);
      if (kind.job != job && kind.made_from.contains(written)) info.stale = true;
    }
  }
}

}  // namespace talus
