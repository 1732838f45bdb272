#include "viewer/draw/world_renderer.h"

#include <algorithm>
#include <array>

#include "viewer/draw/arrivals.h"

namespace talus::viewer {
namespace {

struct WorldVertex {
  glm::vec3 position;
  glm::vec3 normal;
  glm::vec2 uv;
};
constexpr uint64_t bytes_per_world_triangle = 2 * sizeof(WorldVertex) + 12;

/// The patterns of shaders/world.glsl.
enum class WorldPattern : uint8_t { plain, asphalt, marked, sleepers, windows, tiles, lit };

WorldPattern pattern_of(std::string_view material) {
  using enum WorldPattern;
  constexpr auto patterns =
      std::to_array<std::pair<std::string_view, WorldPattern>>({{"motorway", marked},
                                                                {"trunk", marked},
                                                                {"primary", marked},
                                                                {"secondary", marked},
                                                                {"tertiary", marked},
                                                                {"residential", asphalt},
                                                                {"service", asphalt},
                                                                {"junction", asphalt},
                                                                {"track", asphalt},
                                                                {"rail", sleepers},
                                                                {"wall", windows},
                                                                {"roof", tiles},
                                                                {"tunnel", lit}});
  const auto* found =
      std::ranges::find(patterns, material, [](const auto& row) { return row.first; });
  return found == patterns.end() ? plain : found->second;
}

}  // namespace

WorldRenderer::WorldRenderer(const TerrainSetup& setup, World world)
    : world_(std::move(world)),
      placement_(setup.terrain.placement()),
      budget_(setup.budget),
      summary_(setup.summary),
      surface_program_("world.glsl"),
      depth_program_("world.glsl", "#define DEPTH_ONLY"),
      plain_water_program_("water.glsl", "#define MESH"),
      shadowed_water_program_("water.glsl", "#define MESH\n#define SHADOWS"),
      loader_([source = world_](TileKey key) { return source.read(key); }, setup.loaders) {}

Box3 WorldRenderer::bounds_of(const TileEntry& entry) const {
  const Box2 plan = tile_box(world_.root(), entry.key);
  return Box3{placement_.to_world({plan.low, entry.lowest}),
              placement_.to_world({plan.high, entry.highest})}
      .grown(1);
}

void WorldRenderer::upload(TileKey key, const WorldTile& tile) {
  Chunk& chunk = chunks_[key];
  chunk.origin = placement_.to_world(tile.origin);
  chunk.bounds = bounds_of(*std::ranges::lower_bound(world_.tiles(), key, {}, &TileEntry::key));
  const glm::vec3 scale = placement_.scale;
  std::vector<WorldVertex> vertices;
  std::vector<uint32_t> indices;
  for (const WorldMesh& mesh : tile.meshes) {
    chunk.batches.push_back({mesh.material, indices.size(), static_cast<int>(mesh.indices.size())});
    for (const uint32_t index : mesh.indices)
      indices.push_back(index + static_cast<uint32_t>(vertices.size()));
    for (size_t i = 0; i < mesh.positions.size(); ++i)
      vertices.push_back({mesh.positions[i] * scale, mesh.normals[i] / scale, mesh.uvs[i]});
  }
  chunk.vertices.assign(vertices);
  chunk.indices.assign(indices);
  chunk.array.read_indices(chunk.indices);
  chunk.array.read_vertices(chunk.vertices, sizeof(WorldVertex),
                            {{0, 3, offsetof(WorldVertex, position)},
                             {1, 3, offsetof(WorldVertex, normal)},
                             {2, 2, offsetof(WorldVertex, uv)}});
}

void WorldRenderer::update(const Selection& selection) {
  draws_roads_ = selection.settings.roads;
  take_arrivals(loader_, summary_, [&](TileKey key, const WorldTile& tile) { upload(key, tile); });
  std::vector<WantedTile> wanted;
  for (const TileEntry& entry : world_.tiles()) {
    const Box3 box = bounds_of(entry);
    if (entry.count > 0) {
      wanted.push_back({!selection.view.sees(box), selection.view.distance_to(box), entry.key,
                        entry.count * bytes_per_world_triangle});
    }
  }
  keep_nearest(std::move(wanted), budget_, chunks_, loader_, selection.stats);
}

template <class Prepare>
void WorldRenderer::draw_batches(const gl::Program& program, const Pass& pass,
                                 const Prepare& prepare) const {
  program.use();
  for (const auto& [key, chunk] : chunks_) {
    if (!pass.view.sees(chunk.bounds)) continue;
    program.set("origin", pass.position_of(chunk.origin));
    chunk.array.bind();
    for (const Batch& batch : chunk.batches) {
      if (!prepare(world_.materials()[batch.material])) continue;
      glDrawElements(GL_TRIANGLES, batch.count, GL_UNSIGNED_INT,
                     gl::buffer_offset(batch.first * sizeof(uint32_t)));
      pass.stats.add_draw(batch.count / 3);
    }
  }
}

void WorldRenderer::draw(const Pass& pass) const {
  const gl::Switch both_sides(GL_CULL_FACE, false);
  const gl::Program& program = pass.depth_only() ? depth_program_ : surface_program_;
  draw_batches(program, pass, [&](const WorldMaterial& material) {
    if (material.part == WorldPart::water || (material.part == WorldPart::roads && !draws_roads_))
      return false;
    program.set("colour", glm::vec3(material.colour));
    program.set("pattern", static_cast<int>(pattern_of(material.name)));
    return true;
  });
}

void WorldRenderer::draw_water(const Pass& pass, bool shadows) const {
  const gl::Switch blend(GL_BLEND, true);
  const gl::Program& program = shadows ? shadowed_water_program_ : plain_water_program_;
  program.set("wave_height", 0.1F);
  draw_batches(program, pass,
               [](const WorldMaterial& material) { return material.part == WorldPart::water; });
}

}  // namespace talus::viewer
