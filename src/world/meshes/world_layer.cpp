#include "world/meshes/world_layer.h"

#include <fmt/core.h>

#include <unordered_map>

#include "core/progress.h"
#include "formats/world_tile.h"
#include "geometry/polygon/clip_line.h"
#include "inputs/files/fingerprints.h"
#include "schedule/cells.h"
#include "world/buildings/extrusion.h"
#include "world/earthworks/outlines.h"
#include "world/meshes/road_meshes.h"
#include "world/network/road_terms.h"

namespace talus {
namespace {

/// An edge that the terrain's rim cuts ends at a node of its own there.
void add_graph(const WorldPlan& plan, WorldChunks& chunks, Summary& summary) {
  std::unordered_map<uint32_t, uint32_t> nodes;
  uint32_t count = 0;
  const auto node_at = [&](uint32_t station, glm::dvec2 end) {
    if (plan.roads.place(station) != end) return count++;
    const auto [found, is_new] = nodes.try_emplace(station, count);
    count += is_new ? 1 : 0;
    return found->second;
  };
  double metres = 0;
  for (const CentreLine& line : centre_lines(plan.roads, SolveStage::other_paths)) {
    const Way& way = *line.way;
    for (std::vector<glm::dvec3>& part : clip_line<glm::dvec3>(line.points, plan.extent)) {
      for (size_t i = 1; i < part.size(); ++i) metres += glm::distance(part[i - 1], part[i]);
      summary.count("edges");
      summary.count("bridge_edges", way.tags.span == SpanKind::bridge ? 1 : 0);
      summary.count("tunnel_edges", way.tags.span == SpanKind::tunnel ? 1 : 0);
      chunks.add({way.layer, way.id, way.attributes, std::string(way.kind->name()),
                  node_at(line.from, part.front()), node_at(line.to, part.back()), way.tags.width,
                  static_cast<uint8_t>(way.tags.lanes_forward),
                  static_cast<uint8_t>(way.tags.lanes_backward), way.tags.span, std::move(part)});
    }
  }
  if (metres > 0) summary.set("network_m", std::round(metres));
}

void add_buildings(const WorldPlan& plan, const Terrain& ground, WorldChunks& chunks,
                   Summary& summary, const RunOptions& run) {
  // A road's width is often only a guess, so a wall gives way only to its middle.
  constexpr double open_share = 0.6;
  // Metres from the bed to the floor of a building that stands in water.
  constexpr double stilts = 4;
  const Prisms passages = plan.buildings.empty() ? Prisms() : clearways(plan.pavement, open_share);
  for (const Building& building : plan.buildings) {
    check_cancelled(run);
    const std::vector<double> around = outline_heights(building.outline, ground, plan.spacing / 2);
    if (around.empty()) continue;
    summary.count("buildings");
    const BuildingSite site{building.level.value_or(around.front() + stilts), around.front(),
                            around.back()};
    for (const BuildingBlock& block : building.blocks) {
      Extrusion solid = extrude(block, site, plan.rules.buildings->storey_height);
      const auto add = [&](std::string_view material, std::vector<Facet>& facets) {
        for (Facet& facet : facets) {
          for (const Facet& part : passages.outside(std::move(facet))) chunks.add(material, part);
        }
      };
      add("wall", solid.walls);
      add(solid.is_pitched ? "roof" : "flat_roof", solid.roofs);
    }
  }
}

TileEntry entry_for(TileKey key, const WorldTile& tile) {
  HeightRange range;
  TileEntry entry{key};
  for (const WorldMesh& mesh : tile.meshes) {
    entry.count += static_cast<uint32_t>(mesh.indices.size() / 3);
    for (const glm::vec3& position : mesh.positions) range.add(tile.origin.z + position.z);
  }
  for (const RoadEdge& edge : tile.edges) range.add(edge.points[0].z);
  entry.lowest = static_cast<float>(range.low);
  entry.highest = static_cast<float>(range.high);
  return entry;
}

void report_triangles(const WorldChunks& chunks, Summary& summary) {
  for (const auto& [key, tile] : chunks.tiles()) {
    for (const WorldMesh& mesh : tile.meshes) {
      summary.count(std::string(to_string(chunks.materials()[mesh.material].part)) + "_triangles",
                    std::ssize(mesh.indices) / 3);
    }
  }
}

void note_idle_tables(const WorldRules& rules, Summary& summary) {
  const auto check = [&](const auto& table, const char* name) {
    if (table && summary.number(std::string(name) + "_triangles") == 0)
      summary.note(
          fmt::format("{}: there are no {} on the terrain.", table->features.source.origin, name));
  };
  check(rules.roads, "roads");
  check(rules.buildings, "buildings");
}

}  // namespace

Summary build_world(WorldPlan& plan, const std::filesystem::path& archive, const InputLog& opened,
                    const RunOptions& run) {
  WorkingCopy working_copy(archive, {.job = Layer::world, .force = run.force});
  const Terrain ground =
      Terrain::open(archive, {.surface = Layer::height, .cache_bytes = planning_cache(run)});
  const HeightfieldLayout layout = heightfield_layout(ground.table(), archive.string());
  solve_road_stage(plan.roads, SolveStage::other_paths, ground, run);

  Summary summary;
  WorldChunks chunks(layout, plan.rules);
  add_graph(plan, chunks, summary);
  if (plan.rules.roads) add_road_meshes(plan, ground, chunks);
  for (const Facet& facet : plan.water_surface) chunks.add("water", facet);
  add_buildings(plan, ground, chunks, summary, run);
  report_triangles(chunks, summary);
  note_idle_tables(plan.rules, summary);

  std::vector<Cell> cells;
  for (const auto& [key, tile] : chunks.tiles())
    cells.push_back({key, hash_bytes(encode_world_tile(tile))});
  const auto store = [&](TileKey key, CellOutput& output) {
    const WorldTile& tile = chunks.tiles().at(key);
    output.add_tile(Layer::world, entry_for(key, tile), encode_world_tile(tile));
  };
  run_cells(working_copy, cells, {"storing", 0, store}, run, summary);

  LayerInfo& info = working_copy.layer(Layer::world);
  info.root = layout.root();
  info.details = encode_world_details(chunks.materials());
  std::vector<std::string> paths;
  for (const FeatureChoice* choice : plan.rules.choices()) {
    if (std::ranges::count(paths, choice->source.path) == 0) paths.push_back(choice->source.path);
  }
  take_checksums(opened);
  describe_inputs(paths, opened, info);
  summary.set("changed", working_copy.publish());
  return summary;
}

}  // namespace talus
