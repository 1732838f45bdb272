#include "viewer/draw/mesh_renderer.h"

#include <algorithm>

namespace talus::viewer {
namespace {

struct MeshVertex {
  glm::vec3 position;
  glm::vec3 normal;
  float height;
  int material;
};

/// Whether to colour the mesh by its materials. A single material with no texture says nothing, and
/// the ground's shape colours it better.
bool has_telling_materials(const Terrain& terrain) {
  const std::vector<Material>& materials = terrain.materials();
  return materials.size() > 1 || (materials.size() == 1 && !materials[0].texture.empty());
}

}  // namespace

MeshRenderer::MeshRenderer(const TerrainSetup& setup)
    : SurfaceRenderer(setup),
      stream_(setup.terrain, setup.stream_options(setup.budget)),
      has_materials_(has_telling_materials(setup.terrain)),
      textures_(has_materials_ ? looks_of_materials(setup.terrain.materials()) : looks_by_shape(),
                setup.summary),
      surface_program_("mesh.glsl", has_materials_ ? "#define MATERIALS" : ""),
      depth_program_("mesh.glsl", "#define DEPTH_ONLY") {
  surface_program_.set("shape_heights", shape_heights(scene().bounds(), scene().on_globe()));
}

void MeshRenderer::upload(const MeshBuffers& mesh) {
  UploadedTile& tile = tiles_[mesh.key];
  tile.origin = mesh.origin;
  tile.surface_indices = static_cast<int>(mesh.surface_indices);
  tile.all_indices = static_cast<int>(mesh.indices.size());

  const size_t materials =
      std::clamp<size_t>(stream_.terrain().materials().size(), 1, MaterialTextures::max_layers);
  std::vector<MeshVertex> vertices(mesh.positions.size());
  for (size_t i = 0; i < vertices.size(); ++i) {
    const glm::dvec3 world = mesh.origin + glm::dvec3(mesh.positions[i]);
    tile.bounds.add(world);
    vertices[i] = {mesh.positions[i], mesh.normals[i],
                   static_cast<float>(scene().to_place(world).z),
                   mesh.materials.empty() ? 0 : static_cast<int>(mesh.materials[i] % materials)};
  }
  tile.vertices.assign(vertices);
  tile.indices.assign(mesh.indices);
  tile.array.read_indices(tile.indices);
  tile.array.read_vertices(
      tile.vertices, sizeof(MeshVertex),
      {{0, 3, offsetof(MeshVertex, position)},
       {1, 3, offsetof(MeshVertex, normal)},
       {2, 1, offsetof(MeshVertex, height)},
       {3, 1, offsetof(MeshVertex, material), GL_INT, gl::Attribute::Read::as_integer}});
}

void MeshRenderer::update(const Selection& selection) {
  const StreamUpdate<MeshBuffers>& changes = stream_.update(selection.view);
  for (const TileKey key : changes.left) tiles_.erase(key);
  for (const auto& mesh : changes.arrived) upload(*mesh);
  record(changes, selection.stats);
  textures_.move_eye(on_ground(selection.camera.eye));
  skirts_ = selection.settings.seams != Seams::open;
}

void MeshRenderer::draw(const Pass& pass) {
  // The walls of a modelled mesh may face either way.
  const gl::Switch hide_underside(GL_CULL_FACE, !pass.depth_only() && !has_materials_);
  const gl::Program& program = pass.depth_only() ? depth_program_ : surface_program_;
  program.use();
  textures_.bind();
  for (const TileKey key : stream_.tiles()) {
    const UploadedTile& tile = tiles_.at(key);
    if (tile.bounds.empty() || !pass.view.sees(tile.bounds)) continue;
    const int indices = skirts_ && !pass.depth_only() ? tile.all_indices : tile.surface_indices;
    program.set("origin", pass.position_of(tile.origin));
    program.set("level", key.level);
    tile.array.bind();
    glDrawElements(GL_TRIANGLES, indices, GL_UNSIGNED_INT, nullptr);
    pass.stats.add_draw(indices / 3);
  }
}

}  // namespace talus::viewer
