#include <algorithm>
#include <array>
#include <cmath>

#include "export/meshes/ground_node.h"
#include "export/tilesets/ground_tilesets.h"
#include "export/tilesets/invented_ground.h"
#include "export/tilesets/paint_pictures.h"
#include "export/tilesets/tileset.h"
#include "formats/normal_tile.h"
#include "runtime/terrain/read_tile.h"

namespace talus {
namespace {

/// A stored tile is too many triangles for one request, so each of its sixteenths is a tile here.
/// That is the square of a stored tile two levels down, whose finer paint it gets.
constexpr int patch_levels = 2;
constexpr int patch_quads = height_tile_quads >> patch_levels;

TileKey stored_tile(TileKey key) { return key.ancestor(key.level - patch_levels); }

/// The first sample of `key` in an ancestor.
glm::ivec2 first_sample(TileKey key, TileKey ancestor) {
  const int down = key.level - ancestor.level;
  return (glm::ivec2(key.x, key.y) - (glm::ivec2(ancestor.x, ancestor.y) << down)) *
         (height_tile_quads >> down);
}

class HeightfieldTileset final : public Tileset {
 public:
  HeightfieldTileset(std::shared_ptr<const TileStore> store, const TilesetOptions& options,
                     Summary& summary)
      : store_(std::move(store)),
        layout_(heightfield_layout(store_->table(), store_->name())),
        index_(store_->index(Layer::height)),
        invented_(*store_, layout_),
        frame_(tileset_frame(*store_, options.geoid, summary)),
        compress_(!options.uncompressed) {
    if (std::optional<Splatmaps> splat = current_paint()) {
      paint_.emplace(std::move(*splat), *store_, summary);
    } else {
      outline.tint = tint_range(store_->table(), frame_);
    }
    outline.depth = layout_.depth() + patch_levels;
    for (int i = 0; i < 16; ++i) {
      if (const TileKey key{patch_levels, i / 4, i % 4}; is_in_extent(key))
        outline.tops.push_back(key);
    }
    const Box2 extent = layout_.extent();
    outline.error_of_nothing =
        std::ceil(std::max(8 * glm::length(extent.size()), 2.0 * error_of(outline.tops.front())));
    outline.boxes = frame_;
    outline.transform = to_ecef(frame_);
  }

 private:
  /// Paint from before the heightfield changed may lie on another grid.
  [[nodiscard]] std::optional<Splatmaps> current_paint() const {
    std::optional<Splatmaps> splat = Splatmaps::open(store_);
    const bool fits =
        splat && splat->root() == layout_.root() && splat->finest_level() == layout_.depth();
    return fits ? splat : std::nullopt;
  }

  [[nodiscard]] const TileEntry& entry(TileKey stored) const {
    const auto found = std::ranges::lower_bound(index_, stored, {}, &TileEntry::key);
    if (found == index_.end() || found->key != stored) {
      fail("{}: height tile {} is missing. The archive is damaged; make it again from its sources.",
           store_->name(), to_string(stored));
    }
    return *found;
  }

  /// The quads each way that lie in the terrain.
  [[nodiscard]] glm::ivec2 quads(TileKey key) const {
    const TileKey stored = stored_tile(key);
    return glm::min(layout_.used_samples(stored) - 1 - first_sample(key, stored), patch_quads);
  }

  [[nodiscard]] bool is_in_extent(TileKey key) const {
    return layout_.has_tile(stored_tile(key)) && quads(key).x > 0 && quads(key).y > 0;
  }

  [[nodiscard]] TileKey finest_over(TileKey key) const {
    return key.ancestor(std::min(key.level, layout_.depth()));
  }

  [[nodiscard]] bool has(TileKey key) const override {
    return is_in_extent(key) && (key.level == patch_levels || entry(finest_over(key)).count > 0);
  }

  /// Deep enough to close the gap to a neighbour one level coarser.
  [[nodiscard]] double skirt(TileKey key) const {
    const TileKey stored = stored_tile(key);
    return entry(stored).error + (stored.level > 0 ? entry(stored.parent()).error : 0) + 0.01;
  }

  [[nodiscard]] Box3 bounds(TileKey key) const override {
    const TileKey stored = stored_tile(key);
    const glm::ivec2 first = first_sample(key, stored);
    const TileEntry& finest = entry(finest_over(key));
    const TileEntry& heights = finest.count > 0 ? finest : entry(stored);
    // Skirts end at the lowest ground of a block, which may reach beyond a patch.
    const double lowest = entry(stored).lowest;
    return {{layout_.position(layout_.finest_sample(stored, first)), lowest - 0.02},
            {layout_.position(layout_.finest_sample(stored, first + quads(key))),
             heights.highest + 0.01}};
  }

  /// Clients refine at 16 pixels. The heights are then off by 2, but a quad spans from 4 to 6:
  /// fewer would let one wall cost more triangles than pixels, and more would blur the paint.
  [[nodiscard]] float error_of(TileKey key) const {
    const TileKey stored = stored_tile(key);
    const double quad = layout_.stride(stored.level) * layout_.spacing.x;
    return static_cast<float>(std::clamp(8.0 * entry(stored).error, 2.7 * quad, 4 * quad));
  }

  [[nodiscard]] float error(TileKey key) const override {
    return children(key).empty() ? 0 : error_of(key);
  }

  [[nodiscard]] TerrainMesh patch(TileKey key, const HeightTile& tile) const {
    const TileKey stored = stored_tile(key);
    const glm::ivec2 first = first_sample(key, stored);
    const glm::ivec2 size = quads(key) + 1;
    const Grid<OctNormal> normals = read_tile(*store_, Layer::normal, stored, [&](ByteView bytes) {
      return decode_normal_tile(bytes, tile, layout_);
    });
    TerrainMesh mesh;
    std::vector<uint8_t> holes;
    for (int y = first.y; y < first.y + size.y; ++y) {
      for (int x = first.x; x < first.x + size.x; ++x) {
        mesh.positions.emplace_back(layout_.position(layout_.finest_sample(stored, {x, y})),
                                    tile.codes(x, y) * layout_.step);
        mesh.normals.emplace_back(decode_normal(normals(x, y)));
        holes.push_back(tile.is_hole(x, y) ? 1 : 0);
      }
    }
    const Grid<uint8_t> invented = invented_.window(stored, first, size);
    // A coarse level keeps what touches real ground, or a narrow strip would vanish from afar.
    const int most_invented = key.level == outline.depth ? 0 : 2;
    const auto add = [&](std::array<uint32_t, 3> corners) {
      int made_up = 0;
      for (const uint32_t corner : corners) {
        if (holes[corner] != 0) return;
        made_up += invented.values()[corner];
      }
      if (made_up <= most_invented)
        mesh.indices.insert(mesh.indices.end(), corners.begin(), corners.end());
    };
    const auto row = static_cast<uint32_t>(size.x);
    for (uint32_t corner = 0; corner + row < holes.size(); ++corner) {
      if (corner % row == row - 1) continue;
      add({corner, corner + 1, corner + row + 1});
      add({corner, corner + row + 1, corner + row});
    }
    return mesh;
  }

  /// The tile's square, but that its sides on the terrain's edge are moved out, to get no skirt.
  [[nodiscard]] Box2 inner_sides(TileKey key) const {
    Box2 box = tile_box(layout_.root(), key);
    const glm::dvec2 size = box.size();
    const glm::dvec2 end = layout_.extent().high - 0.5 * layout_.spacing;
    box.low -= size * glm::dvec2(key.x == 0, key.y == 0);
    box.high += size * glm::dvec2(glm::greaterThan(box.high, end));
    return box;
  }

  /// No level beside a skirt is lower than the finest ground there, so on a plain none shows.
  void add_short_skirts(TerrainMesh& mesh, TileKey key, const HeightTile& tile) const {
    const size_t first_hem = mesh.positions.size();
    add_skirts(mesh, inner_sides(key), skirt(key));
    const Box2 square = tile_box(layout_.root(), stored_tile(key));
    const double least = entry(stored_tile(key)).lowest;
    for (glm::dvec3& hem : std::span(mesh.positions).subspan(first_hem)) {
      const glm::dvec2 at =
          (glm::dvec2(hem) - square.low) / square.size() * double{height_tile_blocks};
      int32_t lowest = max_height_code;
      for (const double aside : {-0.01, 0.01}) {
        const glm::ivec2 block = glm::clamp(glm::ivec2(at + aside), 0, height_tile_blocks - 1);
        lowest = std::min(lowest, tile.ranges(block.x, block.y).low);
      }
      hem.z = std::max({hem.z, lowest * layout_.step - 0.01, least - 0.01});
    }
  }

  [[nodiscard]] Bytes content(TileKey key) const override {
    const HeightTile tile = read_tile(*store_, Layer::height, stored_tile(key), decode_height_tile);
    TerrainMesh mesh = patch(key, tile);
    add_short_skirts(mesh, key, tile);
    GlbMaterial look{.name = "ground", .colour = {0.5, 0.5, 0.5, 1}};
    TexturePlace place;
    if (paint_ && !mesh.indices.empty()) {
      const TileKey painted = finest_over(key);
      const int side = (height_tile_quads >> (key.level - painted.level)) + 1;
      look.colour = glm::dvec4(1);
      look.image = paint_->picture(painted, first_sample(key, painted), side);
      place = [box = tile_box(layout_.root(), key), side](glm::dvec2 at, int /*material*/) {
        const glm::dvec2 inside = (at - box.low) / box.size();
        return (glm::dvec2(inside.x, 1 - inside.y) * (side - 1.0) + 0.5) /
               static_cast<double>(side);
      };
    }
    GlbNode ground = placed_node(key, std::move(mesh), frame_, place);
    GlbWriter writer({.compress = compress_});
    for (GlbPrimitive& primitive : ground.primitives)
      primitive.material = writer.add_material(look);
    writer.add_node(ground);
    return writer.finish();
  }

  std::shared_ptr<const TileStore> store_;
  HeightfieldLayout layout_;
  std::vector<TileEntry> index_;
  InventedSamples invented_;
  SceneFrame frame_;
  std::optional<PaintPictures> paint_;
  bool compress_;
};

}  // namespace

std::unique_ptr<const TileFiles> heightfield_tileset(std::shared_ptr<const TileStore> store,
                                                     const TilesetOptions& options,
                                                     Summary& summary) {
  return std::make_unique<HeightfieldTileset>(std::move(store), options, summary);
}

}  // namespace talus
