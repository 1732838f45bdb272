#include <algorithm>

#include "formats/building_details.h"
#include "formats/building_tile.h"
#include "formats/height_tile.h"
#include "formats/imagery_layout.h"
#include "formats/instance_tile.h"
#include "formats/normal_tile.h"
#include "formats/splat_tile.h"
#include "formats/vctr/vctr.h"
#include "formats/world_tile.h"
#include "talus/core/error.h"
#include "verify/inspection.h"
#include "webmap/picture.h"

namespace talus::checks {
namespace {

/// Nothing for a tile that is missing or damaged, which is reported in its own turn.
std::optional<HeightTile> height_tile_if_sound(const Inspection& inspection, TileKey key) {
  try {
    return decode_height_tile(inspection.bytes(Layer::height, key));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void check_all_present(const Inspection& inspection, Layer layer, const HeightfieldLayout& layout,
                       const TileTree& tree) {
  const std::string name(to_string(layer));
  for (const TileEntry& entry : tree.entries()) {
    inspection.faults.expect(layout.has_tile(entry.key),
                             name + " tile lies outside the heightfield", entry.key);
  }
  // A missing tile's parent is present or reported.
  inspection.faults.expect(tree.find({}) != nullptr, name + " tile missing", {});
  for (const TileEntry& entry : tree.entries()) {
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const TileKey child = entry.key.child(quadrant);
      inspection.faults.expect(!layout.has_tile(child) || tree.find(child) != nullptr,
                               name + " tile missing", child);
    }
  }
}

/// `step` leads from `tile` to `beside`: one tile east or north.
bool height_borders_match(const HeightTile& tile, const HeightTile& beside, glm::ivec2 step) {
  for (int i = 0; i < height_tile_samples; ++i) {
    const glm::ivec2 theirs = (1 - step) * i;
    const glm::ivec2 ours = theirs + step * height_tile_quads;
    if (tile.codes(ours.x, ours.y) != beside.codes(theirs.x, theirs.y) ||
        tile.is_hole(ours.x, ours.y) != beside.is_hole(theirs.x, theirs.y)) {
      return false;
    }
  }
  return true;
}

bool parent_copies_samples(const HeightTile& tile, TileKey key, const HeightTile& parent) {
  const glm::ivec2 corner = glm::ivec2(key.x & 1, key.y & 1) * (height_tile_quads / 2);
  for (int y = 0; y < height_tile_samples; y += 2) {
    for (int x = 0; x < height_tile_samples; x += 2) {
      if (tile.codes(x, y) != parent.codes(corner.x + x / 2, corner.y + y / 2)) return false;
    }
  }
  return true;
}

bool ranges_hold_heights(const HeightTile& tile, const TileEntry& entry, double step) {
  for (int y = 0; y < height_tile_samples; ++y) {
    for (int x = 0; x < height_tile_samples; ++x) {
      const glm::ivec2 block =
          glm::min(glm::ivec2(x, y) / height_block_quads, height_tile_blocks - 1);
      const CodeRange range = tile.ranges(block.x, block.y);
      const int32_t code = tile.codes(x, y);
      if (code < range.low || code > range.high) return false;
      if (!tile.is_hole(x, y) && (code * step < entry.lowest || code * step > entry.highest))
        return false;
    }
  }
  return true;
}

void check_building_tile(const Inspection& inspection, const TileEntry& entry,
                         const BuildingTile& tile, const TileTree& tree) {
  Faults& faults = inspection.faults;
  faults.expect(entry.key.level == 0 || tree.find(entry.key.parent()) != nullptr,
                "buildings tile has no parent", entry.key);
  const Box3 bounds =
      Box3{{tile.bounds.low, entry.lowest}, {tile.bounds.high, entry.highest}}.grown(1e-9);
  size_t features = 0;
  bool are_inside = true;
  for (const StoredBuilding& building : tile.buildings) {
    features += building.is_shown() ? building.features.size() : 0;
    for (const BuildingSolid& solid : building.solids) {
      for (const BuildingPiece& piece : solid.pieces) {
        for (const glm::dvec3& vertex : piece.vertices)
          are_inside &= !solid.is_shown || bounds.contains(vertex + glm::dvec3(0, 0, solid.lift));
      }
    }
  }
  faults.expect(are_inside, "building outside its tile's bounds", entry.key);
  faults.expect(features == entry.count, "the index has another count of buildings", entry.key);
}

void check_imagery_tile(const Inspection& inspection, const TileEntry& entry, ByteView bytes,
                        ImageFormat format, const TileTree& tree) {
  Faults& faults = inspection.faults;
  faults.expect(entry.key.level == 0 || tree.find(entry.key.parent()) != nullptr,
                "imagery tile has no parent", entry.key);
  const Picture picture = decode_picture(bytes, imagery_tile_pixels);
  faults.expect(std::min(picture.width(), picture.height()) == imagery_tile_pixels,
                "imagery tile is too small", entry.key);
  faults.expect(picture_format(bytes) == format_that_holds(picture, format),
                "imagery tile is in another format", entry.key);
  const auto shown =
      std::ranges::count_if(picture.values(), [](glm::u8vec4 pixel) { return pixel.a > 0; });
  faults.expect(shown == entry.count, "the index has another count of pixels", entry.key);
}

}  // namespace

void check_heightfield(const Inspection& inspection, const TileTree& tree) {
  const HeightfieldLayout layout =
      heightfield_layout(inspection.store.table(), inspection.store.name());
  Faults& faults = inspection.faults;
  check_all_present(inspection, Layer::height, layout, tree);
  inspection.each_tile(Layer::height, tree, [&](const TileEntry& entry) {
    const TileKey key = entry.key;
    const HeightTile tile = decode_height_tile(inspection.bytes(Layer::height, key));
    faults.expect(ranges_hold_heights(tile, entry, layout.step), "height outside the tile's range",
                  key);
    for (const glm::ivec2 step : {glm::ivec2(1, 0), glm::ivec2(0, 1)}) {
      const TileKey next{key.level, key.x + step.x, key.y + step.y};
      const auto beside =
          layout.has_tile(next) ? height_tile_if_sound(inspection, next) : std::nullopt;
      faults.expect(!beside || height_borders_match(tile, *beside, step),
                    "heights differ across a seam", key);
    }
    const auto parent =
        key.level > 0 ? height_tile_if_sound(inspection, key.parent()) : std::nullopt;
    faults.expect(!parent || parent_copies_samples(tile, key, *parent),
                  "heights differ between levels", key);
  });
}

void check_other_layer(const Inspection& inspection, Layer layer, const TileTree& tree) {
  const TerrainTable& table = inspection.store.table();
  const LayerInfo& info = table.layers.at(layer);
  std::optional<HeightfieldLayout> layout;
  // A stale layer may belong to an earlier heightfield.
  if ((layer == Layer::normal || layer == Layer::splat) && !info.stale) {
    layout = heightfield_layout(table, inspection.store.name());
    check_all_present(inspection, layer, *layout, tree);
  }
  const size_t kinds = layer == Layer::instances ? decode_instance_details(info.details).size() : 0;
  const size_t materials = layer == Layer::world ? decode_world_details(info.details).size() : 0;
  const size_t columns =
      layer == Layer::buildings ? decode_building_details(info.details).columns.size() : 0;
  const ImageFormat format =
      layer == Layer::imagery ? decode_imagery_details(info.details).format : ImageFormat::png;
  inspection.each_tile(layer, tree, [&](const TileEntry& entry) {
    const Bytes bytes = inspection.bytes(layer, entry.key);
    if (layer == Layer::imagery) check_imagery_tile(inspection, entry, bytes, format, tree);
    if (layer == Layer::buildings)
      check_building_tile(inspection, entry, decode_building_tile(bytes, table.frame, columns),
                          tree);
    if (layer == Layer::world) std::ignore = decode_world_tile(bytes, materials);
    if (layer == Layer::polygons) std::ignore = decode_vctr(bytes, table.frame);
    if (layer == Layer::splat) std::ignore = decode_splat_tile(bytes);
    if (layer == Layer::instances) std::ignore = decode_instance_tile(bytes, kinds);
    if (layer == Layer::normal && layout) {
      const std::optional<HeightTile> heights = height_tile_if_sound(inspection, entry.key);
      if (heights) std::ignore = decode_normal_tile(bytes, *heights, *layout);
    }
  });
}

}  // namespace talus::checks
