#include "export/engines/world_files.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "core/files.h"
#include "core/progress.h"
#include "talus/runtime/world.h"

namespace talus {
namespace {

/// The files of one part of the world, filled tile by tile.
class PartFiles {
 public:
  PartFiles(const World& world, WorldPart part, const EngineFrame& frame,
            const std::filesystem::path& folder)
      : world_(world),
        part_(part),
        frame_(frame),
        folder_(folder),
        stem_(fmt::format("features/{}", to_string(part))),
        list_(folder / (stem_ + ".json")) {}

  void add(TileKey key, const WorldTile& tile) {
    const bool collides = frame_.engine == ExportTarget::godot && part_ != WorldPart::water;
    GlbNode node{
        .name = fmt::format("{}_{}_{}{}", to_string(part_), key.x, key.y, collides ? "-col" : ""),
        .origin = tile.origin - frame_.origin};
    for (const WorldMesh& mesh : tile.meshes) {
      if (world_.materials()[mesh.material].part != part_) continue;
      GlbPrimitive& primitive =
          node.primitives.emplace_back(GlbPrimitive{.material = material(mesh.material),
                                                    .normals = mesh.normals,
                                                    .uvs = mesh.uvs,
                                                    .indices = mesh.indices});
      for (const glm::vec3& position : mesh.positions)
        primitive.positions.push_back(node.origin + glm::dvec3(position));
      if (part_ != WorldPart::water) continue;
      list_.add(engine_feature_json(
          {.layer = "water", .id = list_.count(), .surface = {primitive.positions, mesh.indices}},
          {frame_.engine, frame_.compass}));
    }
    if (!node.primitives.empty()) scene_.add_node(turned_node(std::move(node), frame_.compass));
    for (size_t i = 0; part_ == WorldPart::roads && i < tile.edges.size(); ++i)
      add_edge(tile.edges[i]);
  }

  /// Returns its item of import.json, or null if it has nothing on the terrain. Roads always have
  /// their list.
  OrderedJson finish() {
    if (materials_.empty() && part_ != WorldPart::roads) return {};
    OrderedJson item{{"gltf", stem_ + ".glb"}};
    if (part_ != WorldPart::buildings) {
      list_.finish(part_ == WorldPart::roads ? OrderedJson{{"nodes", nodes_}}
                                             : OrderedJson::object());
      item["json"] = stem_ + ".json";
    }
    item["part"] = to_string(part_);
    write_file(folder_ / (stem_ + ".glb"), scene_.finish());
    return item;
  }

 private:
  int material(uint16_t number) {
    const auto [found, is_new] = materials_.try_emplace(number);
    const WorldMaterial& own = world_.materials()[number];
    // A passage opens a building's inside, and a tunnel's back must keep the sun out.
    const bool has_back =
        part_ == WorldPart::buildings || own.name == "tunnel" || own.name == "concrete";
    if (is_new)
      found->second = scene_.add_material(
          {.name = own.name, .colour = {own.colour, 1}, .double_sided = has_back});
    return found->second;
  }

  void add_edge(const RoadEdge& edge) {
    constexpr std::array spans{"none", "bridge", "tunnel"};
    OrderedJson json = engine_feature_json({.layer = edge.layer,
                                            .id = edge.id,
                                            .attributes = edge.attributes,
                                            .lines = {edge.points},
                                            .width = edge.width},
                                           frame_);
    json["class"] = edge.kind;
    json["span"] = spans.at(static_cast<size_t>(edge.span));
    json["from"] = edge.from;
    json["to"] = edge.to;
    json["lanes"] = {edge.lanes_forward, edge.lanes_backward};
    nodes_[edge.from] = json["paths"][0].front();
    nodes_[edge.to] = json["paths"][0].back();
    list_.add(json);
  }

  const World& world_;
  WorldPart part_;
  EngineFrame frame_;
  std::filesystem::path folder_;
  std::string stem_;
  GlbWriter scene_;
  std::map<uint16_t, int> materials_;
  FeatureListFile list_;
  OrderedJson nodes_ = OrderedJson::array();
};

}  // namespace

OrderedJson write_world_files(const std::shared_ptr<const TileStore>& store,
                              const EngineFrame& frame, const std::filesystem::path& folder,
                              const RunOptions& run, Summary& summary) {
  OrderedJson items = OrderedJson::array();
  const std::optional<World> world = World::open(store);
  if (!world || world->materials().empty()) return items;
  for (const WorldPart part : {WorldPart::roads, WorldPart::water, WorldPart::buildings}) {
    if (!world->has(part)) continue;
    PartFiles files(*world, part, frame, folder);
    for (const TileEntry& entry : world->tiles()) {
      check_cancelled(run);
      files.add(entry.key, world->read(entry.key));
    }
    if (OrderedJson item = files.finish(); !item.is_null()) items.push_back(std::move(item));
  }
  for (const TileEntry& entry : world->tiles()) summary.count("world_triangles", entry.count);
  return items;
}

}  // namespace talus
