#include "runtime/collision/piece_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "runtime/collision/sample_grid.h"
#include "runtime/selection/placed_heightfield.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {

void fail_too_many_pieces() {
  fail(
      "these foci need more than {} pieces of collision. Give them smaller radii, or raise "
      "piece_size.",
      CollisionStream::most_pieces);
}

PieceGrid::PieceGrid(Terrain terrain, const CollisionOptions& options)
    : terrain_(std::move(terrain)),
      always_mesh_(options.always_mesh),
      on_globe_(terrain_.table().frame == Frame::globe) {
  if (!(options.piece_size > 0 && std::isfinite(options.piece_size))) {
    fail("piece_size must be above zero, not {}.", options.piece_size);
  }
  if (const Heightfield* field = terrain_.data().heightfield.get()) {
    const PatchGrid grid = heightfield_grid(terrain_);
    const double fit = options.piece_size / std::max(grid.spacing.x, grid.spacing.y);
    const unsigned quads =
        std::bit_floor(static_cast<unsigned>(std::clamp<double>(fit, 4, height_tile_quads)));
    quads_ = static_cast<int>(quads);
    level_ = field->tiles().depth + height_tile_shift - std::countr_zero(quads);
    whole_ = {grid.origin, grid.origin + grid.spacing * glm::dvec2(grid.quads)};
    cell_ = grid.spacing * static_cast<double>(quads_);
    count_ = (grid.quads - 1) / quads_ + 1;
    side_ = std::max(cell_.x, cell_.y);
    return;
  }
  whole_ = world_area(terrain_.placement(), terrain_.data().mesh->tree().box({}));
  cell_ = whole_.size();
  side_ = std::max(cell_.x, cell_.y) * (on_globe_ ? globe::metres_per_degree : 1);
  for (; side_ > options.piece_size && level_ < TileKey::max_level; ++level_) {
    side_ /= 2;
    cell_ /= 2;
  }
  count_ = glm::ivec2(on_globe_ ? 2 : 1, 1) << level_;
  if (on_globe_) whole_.high.x = 180;
}

Box2 PieceGrid::area(TileKey key) const {
  const glm::dvec2 place(key.x, key.y);
  return {whole_.low + cell_ * place, glm::min(whole_.low + cell_ * (place + 1.0), whole_.high)};
}

void PieceGrid::visit_near(glm::dvec2 point, double radius,
                           const std::function<void(TileKey, double)>& visit) const {
  glm::dvec2 metres(1);
  if (on_globe_) {
    point.x = std::remainder(point.x, 360.0);
    metres = glm::max(globe::degree_size(std::clamp(point.y, -90.0, 90.0)), 1e-6);
  }
  // A globe's columns go on round it.
  Box2 columns{{0, 0}, count_ - 1};
  if (on_globe_) {
    columns.low.x = std::floor((point.x - 180 - whole_.low.x) / cell_.x) + 1;
    columns.high.x = columns.low.x + count_.x - 1;
  }
  const glm::dvec2 reach = radius / metres;
  const Box2 cells = columns.intersection({glm::ceil((point - reach - whole_.low) / cell_) - 1.0,
                                           glm::floor((point + reach - whole_.low) / cell_)});
  if (cells.empty()) return;
  if ((cells.size().x + 1) * (cells.size().y + 1) > 2.0 * CollisionStream::most_pieces) {
    fail_too_many_pieces();
  }
  const glm::ivec2 first(cells.low);
  const glm::ivec2 last(cells.high);
  for (int y = first.y; y <= last.y; ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      const TileKey key{level_, (x + count_.x) % count_.x, y};
      const glm::dvec2 turned(point.x + (key.x - x) * cell_.x, point.y);
      const Box2 box = area(key);
      const double distance =
          glm::length((glm::clamp(turned, box.low, box.high) - turned) * metres);
      if (distance <= radius) visit(key, distance);
    }
  }
}

void PieceGrid::load_samples(CollisionPiece& piece, LoadedPiece& loaded) const {
  const Heightfield& field = *terrain_.data().heightfield;
  const HeightTiles& tiles = field.tiles();
  const glm::ivec2 first = glm::ivec2(piece.key.x, piece.key.y) * quads_;
  const glm::ivec2 last = glm::min(first + quads_, field.quads());
  // A normal on the piece's border reads the samples beyond it.
  const TileKey low = tiles.tile_over(glm::max(first - 1, 0), tiles.depth);
  const TileKey high = tiles.tile_over(glm::min(last + 1, field.quads() - 1), tiles.depth);
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) loaded.tiles.push_back(field.hold({tiles.depth, x, y}));
  }
  piece.heightfield = collision_samples(terrain_, first, last);
  if (!always_mesh_ && !piece.heightfield.has_holes) return;
  piece.mesh = triangles_of_grid(piece.heightfield);
  if (piece.mesh.empty()) piece.heightfield = {};
}

LoadedPiece PieceGrid::load(TileKey key) const {
  CollisionPiece piece{.key = key, .area = area(key)};
  LoadedPiece loaded;
  if (const MeshSurface* surface = terrain_.data().mesh.get()) {
    surface->visit_parts(own_area(terrain_.placement(), piece.area).grown(surface->slack()),
                         [&](int node, const Box2& /*part*/, double /*shift*/) {
                           loaded.tiles.push_back(surface->grid(node));
                         });
    piece.mesh = collision_mesh(terrain_, piece.area);
  } else {
    load_samples(piece, loaded);
  }
  if (!piece.mesh.empty() || !piece.heightfield.empty()) {
    loaded.piece = std::make_shared<const CollisionPiece>(std::move(piece));
  }
  return loaded;
}

}  // namespace talus
