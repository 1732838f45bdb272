#include "viewer/draw/surface_maps.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/ext/vector_uint4_sized.hpp>

#include "talus/runtime/patch_sources.h"
#include "viewer/draw/arrivals.h"

namespace talus::viewer {
namespace {

constexpr int map_quads = HeightBuffers::side - 1;
constexpr size_t map_texels = size_t{HeightBuffers::side} * HeightBuffers::side;
/// With its splatmaps, a tile that waits to be uploaded takes about a megabyte.
constexpr int most_waiting_maps = 8;
constexpr TileKey no_tile{-1, 0, 0};

}  // namespace

SurfaceMaps::SurfaceMaps(const TerrainSetup& setup, int layers, uint64_t budget)
    : terrain_(setup.terrain),
      loading_(setup.loading),
      summary_(setup.summary),
      grid_(HeightfieldSource(terrain_).grid()),
      levels_(terrain_.index().back().key.level + 1),
      splat_((layers + 3) / 4),
      loader_([terrain = terrain_, painted = layers > 0](
                  TileKey key) { return read_height_buffers(terrain, key, {.splat = painted}); },
              {setup.loaders.executor, std::min(setup.loaders.most_at_once, most_waiting_maps)}) {
  const int root_quads = map_quads << (levels_.size() - 1);
  root_ = {grid_.origin, grid_.origin + grid_.spacing * static_cast<double>(root_quads)};

  constexpr int widest_window = 10;
  int slots = lay_out(widest_window);
  while (window_ > 2 && slots * tile_bytes() > budget) slots = lay_out(window_ - 1);
  held_.assign(slots, no_tile);

  gl::TextureShape shape{.size = glm::ivec2(HeightBuffers::side), .layers = slots};
  for (gl::Texture& plane : splat_) plane = gl::Texture(shape);
  shape.format = GL_RGBA8_SNORM;
  normals_ = gl::Texture(shape);
  table_ = gl::Texture({.format = GL_RGBA32I,
                        .size = {window_, window_ * static_cast<int>(levels_.size())},
                        .filter = GL_NEAREST});

  // Level ground of the first layer shows until the root arrives.
  HeightBuffers blank;
  blank.normals.assign(map_texels, {0, 0, 127, 0});
  upload({}, blank);
  held_[0] = no_tile;
}

int SurfaceMaps::lay_out(int window) {
  window_ = window;
  int slots = 0;
  for (size_t level = 0; level < levels_.size(); ++level) {
    const glm::ivec2 tiles = (grid_.quads - 1) / (map_quads << (levels_.size() - 1 - level)) + 1;
    levels_[level] = {tiles, slots};
    slots += std::min(tiles.x, window) * std::min(tiles.y, window);
  }
  return slots;
}

int SurfaceMaps::slot_of(TileKey key) const {
  const Level& level = levels_[key.level];
  return level.first_slot + key.y % window_ * std::min(level.tiles.x, window_) + key.x % window_;
}

uint64_t SurfaceMaps::tile_bytes() const { return map_texels * 4 * (1 + splat_.size()); }

void SurfaceMaps::upload(TileKey key, const HeightBuffers& tile) {
  const int slot = slot_of(key);
  normals_.upload(GL_RGBA, GL_BYTE, tile.normals.data(), slot);
  for (size_t plane = 0; plane < splat_.size(); ++plane) {
    std::vector<glm::u8vec4> texels(map_texels, glm::u8vec4(0));
    for (size_t layer = 4 * plane; layer < std::min(4 * plane + 4, tile.splat.layers.size());
         ++layer) {
      const std::span<const uint8_t> weights = tile.splat.layers[layer].values();
      for (size_t i = 0; i < weights.size(); ++i)
        texels[i][static_cast<int>(layer % 4)] = weights[i];
    }
    splat_[plane].upload(GL_RGBA, GL_UNSIGNED_BYTE, texels.data(), slot);
  }
  held_[slot] = key;
}

void SurfaceMaps::request_if_near(TileKey key, const View& view) {
  const Box2 plan = tile_box(root_, key);
  const Box3 box{{plan.low, terrain_.bounds().low.z}, {plan.high, terrain_.bounds().high.z}};
  const double reach = finest_reach_ * (1 << (levels_.size() - 1 - key.level));
  // In a window, what is behind the eye loads too, so that turning shows no blur.
  const bool in_sight = loading_ == Loading::background || view.sees(box);
  if (holds(key)) return edits_.refresh(key, loader_);
  if (key.level > 0 && !(in_sight && view.distance_to(box) <= reach)) return;
  loader_.request(key);
}

void SurfaceMaps::update(const View& view, FrameStats& stats) {
  take_arrivals(loader_, summary_,
                [&](TileKey key, const HeightBuffers& tile) { upload(key, tile); });
  for (const EditedArea& area : edits_.take()) {
    const int finest = static_cast<int>(levels_.size()) - 1;
    // A normal depends on the next texel each way.
    for (int above = 0; above <= finest; ++above)
      edits_.outdate(area, finest - above, above, 2 << above);
  }
  const double radius = (window_ - 1) / 2.0;
  finest_reach_ = std::min(radius * map_quads, 1.4 * view.focal_pixels) *
                  std::min(grid_.spacing.x, grid_.spacing.y);

  Grid<glm::ivec4> table(window_, table_.shape().size.y, glm::ivec4(0));
  for (int level = 0; level < std::ssize(levels_); ++level) {
    const glm::ivec2 tiles = levels_[level].tiles;
    const glm::dvec2 eye = (glm::dvec2(view.eye) - root_.low) / root_.size() * double(1 << level);
    const glm::ivec2 first =
        glm::clamp(eye - radius, glm::dvec2(0), glm::dvec2(glm::max(tiles - window_, 0)));
    const glm::ivec2 end = glm::min(first + window_, tiles);
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) {
        TileKey key{level, x, y};
        request_if_near(key, view);
        while (key.level > 0 && !holds(key)) key = key.parent();
        table(x % window_, level * window_ + y % window_) = {key.x, key.y, key.level, slot_of(key)};
      }
    }
  }
  table_.upload(GL_RGBA_INTEGER, GL_INT, table.values().data());
  stats.settled = stats.settled && loader_.idle();
  stats.cache_bytes += tile_bytes() * (std::ssize(held_) - std::ranges::count(held_, no_tile));
}

void SurfaceMaps::bind(const gl::Program& program, const glm::dvec3& eye) const {
  normals_.bind(unit::normal_tiles);
  for (int plane = 0; plane < planes(); ++plane) splat_[plane].bind(unit::splat_tiles + plane);
  table_.bind(unit::tile_table);
  program.set("finest_level", static_cast<int>(levels_.size()) - 1);
  program.set("window_tiles", window_);
  program.set("finest_reach", static_cast<float>(finest_reach_));
  program.set("root_from_position",
              glm::vec4(1.0 / root_.size(), (glm::dvec2(eye) - root_.low) / root_.size()));
  program.set("root_used", glm::vec2(glm::dvec2(grid_.quads) * grid_.spacing / root_.size()));
}

}  // namespace talus::viewer
