#include "viewer/draw/heightfield_renderer.h"

#include <algorithm>
#include <numeric>

#include "core/fail.h"
#include "viewer/image/image.h"

namespace talus::viewer {
namespace {

constexpr uint64_t height_tile_bytes = sizeof(float) * HeightBuffers::side * HeightBuffers::side;

/// A third of the budget, the rest being the surface maps'. An array has at most 2048 images.
uint64_t height_budget(const TerrainSetup& setup) {
  return std::min(setup.budget / 3, 2047 * height_tile_bytes);
}

HeightStream open_height_stream(const TerrainSetup& setup) {
  StreamOptions options = setup.stream_options(height_budget(setup));
  options.buffers.normals = false;  // SurfaceMaps reads them, at levels of its own.
  std::vector<Terrain> neighbours;
  for (const Terrain& other : setup.scene.terrains()) {
    if (&other != &setup.terrain && other.surface() == Layer::height) neighbours.push_back(other);
  }
  return HeightStream(setup.terrain, options, {}, neighbours);
}

gl::Texture read_blend_map(const TerrainSetup& setup) {
  if (setup.options.blend_map.empty()) return {};
  try {
    const Image image = read_image(setup.options.blend_map);
    gl::Texture texture({.size = {image.width(), image.height()}, .mipmaps = true});
    texture.upload(GL_RGBA, GL_UNSIGNED_BYTE, image.values().data());
    texture.make_mipmaps();
    return texture;
  } catch (const Error& error) {
    setup.summary.warn(fmt::format("the blend map is left out: {}", error.what()));
    return {};
  }
}

std::vector<MaterialLook> heightfield_looks(const Terrain& terrain, bool blend_map) {
  if (blend_map) return looks_of_blend_map();
  return terrain.materials().empty() ? looks_by_shape() : looks_of_layers(terrain.materials());
}

}  // namespace

HeightfieldRenderer::HeightfieldRenderer(const TerrainSetup& setup)
    : SurfaceRenderer(setup),
      stream_(open_height_stream(setup)),
      blend_map_(read_blend_map(setup)),
      textures_(heightfield_looks(setup.terrain, blend_map_.id() != 0), setup.summary),
      maps_(setup, blend_map_.id() != 0 ? 0 : static_cast<int>(setup.terrain.materials().size()),
            setup.budget - height_budget(setup)),
      surface_program_("heightfield_surface.glsl",
                       fmt::format("#define PLANES {}\n{}", maps_.planes(),
                                   blend_map_.id() != 0 ? "#define BLEND_MAP" : "")),
      depth_program_("heightfield.glsl", "#define DEPTH_ONLY"),
      debug_program_("heightfield.glsl"),
      free_slots_(std::min<size_t>(height_budget(setup) / height_tile_bytes + 1,
                                   setup.terrain.index().size())),
      batch_(stream_.selection().options().patch_quads) {
  std::iota(free_slots_.rbegin(), free_slots_.rend(), 0);
  heights_ = gl::Texture({.format = GL_R32F,
                          .size = glm::ivec2(HeightBuffers::side),
                          .layers = static_cast<int>(free_slots_.size()),
                          .filter = GL_NEAREST});
  surface_program_.set("shape_heights", shape_heights(scene().bounds(), false));
}

void HeightfieldRenderer::upload(const HeightBuffers& tile) {
  if (free_slots_.empty()) fail("the height stream holds more tiles than its budget allows");
  ResidentTile& resident = resident_[tile.key] = {free_slots_.back()};
  free_slots_.pop_back();
  heights_.upload(GL_RED, GL_FLOAT, tile.heights.data(), resident.slot);
  for (const float height : tile.heights) resident.heights.add(height);
}

void HeightfieldRenderer::update(const Selection& selection) {
  seams_ = selection.settings.seams;
  level_colours_ = selection.settings.show == Show::levels;
  lod_eye_ = selection.view.eye;
  stream_.set_transition(seams_ == Seams::morph ? Transition::morph : Transition::stitch);
  const StreamUpdate<HeightBuffers>& changes = stream_.update(selection.view);
  for (const TileKey key : changes.left) {
    if (const auto gone = resident_.extract(key)) free_slots_.push_back(gone.mapped().slot);
  }
  for (const auto& tile : changes.arrived) upload(*tile);
  record(changes, selection.stats);

  maps_.update(selection.camera, selection.stats);
  textures_.move_eye(on_ground(selection.camera.eye));
}

void HeightfieldRenderer::draw_patches(const gl::Program& program, const Pass& pass) {
  const PatchSelector& selection = stream_.selection();
  const PatchGrid& grid = selection.grid();
  const double base = stream_.terrain().placement().offset.z;
  for (const Patch& patch : selection.patches()) {
    const PatchTexels texels = patch_texels(stream_.terrain(), patch);
    const ResidentTile& tile = resident_.at(texels.tile);
    const glm::dvec2 corner = grid.origin + grid.spacing * glm::dvec2(patch.first);
    const Box3 box{{corner, base + tile.heights.low},
                   {corner + grid.spacing * double(patch.size), base + tile.heights.high}};
    if (box.empty() || !pass.view.sees(box)) continue;
    batch_.add(selection, patch, seams_, {texels.first, texels.step, tile.slot});
  }
  const gl::Switch holes(GL_CLIP_DISTANCE0, true);
  heights_.bind(unit::heights);
  batch_.draw(program, grid, base, lod_eye_, pass);
}

void HeightfieldRenderer::texture_marked_pixels(const Pass& pass) const {
  glStencilFunc(GL_EQUAL, 1, 0xff);
  glStencilOp(GL_KEEP, GL_KEEP, GL_ZERO);
  glTextureBarrier();  // Each pixel reads its own depth from the buffer that is being drawn to.
  textures_.bind();
  if (blend_map_.id() != 0) blend_map_.bind(unit::blend_map);
  maps_.bind(surface_program_, pass.eye);
  surface_program_.set("eye_level", static_cast<float>(pass.eye.z));
  surface_program_.fill_viewport();
  pass.stats.add_draw(1);
}

void HeightfieldRenderer::draw(const Pass& pass) {
  const gl::Switch hide_underside(GL_CULL_FACE, !pass.depth_only());
  const bool coloured = !pass.depth_only() && (level_colours_ || pass.wireframe);
  const gl::Program& program = coloured ? debug_program_ : depth_program_;
  program.use();
  if (pass.depth_only() || pass.wireframe) {
    draw_patches(program, pass);
    return;
  }

  const gl::Switch mark(GL_STENCIL_TEST, true);
  glStencilFunc(GL_ALWAYS, 1, 0xff);
  glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
  write_surface_buffer(coloured, false);
  draw_patches(program, pass);
  write_surface_buffer(!coloured, true);
  texture_marked_pixels(pass);
  write_surface_buffer(true, true);
}

}  // namespace talus::viewer
