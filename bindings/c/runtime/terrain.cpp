// Opening terrains, and describing them.
#include "lists.h"
#include "open_terrain.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/patch_sources.h"
#include "talus/runtime/tile_source.h"

using namespace talus;
using namespace talus::c;

namespace {

talus_terrain placed_handle(const Terrain& terrain, const double* offset, const double* scale) {
  Placement placement;
  for (int axis = 0; axis < 3; ++axis) {
    if (offset != nullptr) placement.offset[axis] = offset[axis];
    if (scale != nullptr) placement.scale[axis] = or_default(scale[axis], 1.0);
  }
  return {handles<const OpenTerrain>().add(
      std::make_shared<const OpenTerrain>(terrain.placed(placement)))};
}

/// `open` takes the options and returns the Terrain.
template <class Open>
talus_status give_terrain(const talus_terrain_options* options, talus_terrain* terrain, Open open) {
  return guarded([&] {
    talus_terrain& result = required(terrain, "terrain") = {};
    const talus_terrain_options given = options_of(options);
    if (given.surface < TALUS_SURFACE_ANY || given.surface > TALUS_SURFACE_MESH)
      throw Misuse("there is no such surface");
    TerrainOptions chosen;
    chosen.cache_bytes = or_default(given.cache_bytes, chosen.cache_bytes);
    if (given.surface != TALUS_SURFACE_ANY)
      chosen.surface = given.surface == TALUS_SURFACE_MESH ? Layer::mesh : Layer::height;
    result = placed_handle(open(chosen), given.offset, given.scale);
  });
}

std::span<const float> grid_heights(const float* heights, size_t count, glm::ivec2 size) {
  if (size.x < 2 || size.y < 2) throw Misuse("a heightfield needs at least 2 columns and 2 rows");
  const size_t needed = static_cast<size_t>(size.x) * static_cast<size_t>(size.y);
  if (count < needed)
    throw Misuse("there are fewer heights than columns x rows", TALUS_SHORT_BUFFER);
  return array_of(heights, needed, "heights");
}

/// `area` gives the ground under a key, in the coordinates of the entries.
template <class Area>
void add_entries(std::span<const TileEntry> entries, const Placement& placement, Area area,
                 Items<talus_tile_entry>& items) {
  for (const TileEntry& entry : entries) {
    const Box2 box = area(entry.key);
    const glm::dvec3 low = placement.to_world({box.low, entry.lowest});
    const glm::dvec3 high = placement.to_world({box.high, entry.highest});
    items.add({entry.key.packed(), area_of({low, high}), range_of({low.z, high.z}),
               entry.error * placement.scale.z,
               entry.edge * std::max(placement.scale.x, placement.scale.y), entry.count,
               entry.stored_size});
  }
}

auto tiles_under(const Box2& root) {
  return [root](TileKey key) { return tile_box(root, key); };
}

}  // namespace

talus_status talus_terrain_open(const char* path, const talus_terrain_options* options,
                                talus_terrain* terrain) {
  return give_terrain(options, terrain, [&](const TerrainOptions& chosen) {
    return open_location(&required(path, "path"), chosen);
  });
}

talus_status talus_terrain_from_source(talus_source source, const talus_terrain_options* options,
                                       talus_terrain* terrain) {
  return give_terrain(options, terrain, [&](const TerrainOptions& chosen) {
    return Terrain::open(handles<const TileSource>().get(source.id), chosen);
  });
}

talus_status talus_terrain_from_heights(const float* heights, size_t count, int32_t columns,
                                        int32_t rows, double spacing,
                                        const talus_terrain_options* options,
                                        talus_terrain* terrain) {
  return give_terrain(options, terrain, [&](const TerrainOptions& /*chosen*/) {
    const glm::ivec2 size(columns, rows);
    return Terrain::from_heights(grid_heights(heights, count, size), size, glm::dvec2(spacing));
  });
}

talus_status talus_terrain_from_grid(const talus_grid* grid, const talus_terrain_options* options,
                                     talus_terrain* terrain) {
  return give_terrain(options, terrain, [&](const TerrainOptions& /*chosen*/) {
    const talus_grid given = take(grid, "the grid");
    std::vector<Material> layers;
    for (const talus_material& layer :
         take_items(given.layers, given.layer_size, given.layer_count, "layers")) {
      layers.push_back({&required(layer.name, "a layer's name"),
                        or_default(layer.texture_repeat, Material().texture_repeat),
                        text_of(layer.texture), glm::make_vec3(layer.colour)});
    }
    const glm::ivec2 size = glm::make_vec2(given.size);
    const auto heights = grid_heights(given.heights, given.count, size);
    const glm::dvec2 spacing(or_default(given.spacing[0], 1.0), or_default(given.spacing[1], 1.0));
    return layers.empty() ? Terrain::from_heights(heights, size, spacing)
                          : Terrain::from_heights(heights, size, spacing, std::move(layers));
  });
}

talus_status talus_terrain_place(talus_terrain terrain, const double* offset, const double* scale,
                                 talus_terrain* placed) {
  return guarded([&] {
    talus_terrain& result = required(placed, "placed") = {};
    result = placed_handle(*terrain_of(terrain), offset, scale);
  });
}

talus_status talus_terrain_close(talus_terrain terrain) {
  return guarded([&] { handles<const OpenTerrain>().remove(terrain.id); });
}

talus_status talus_terrain_describe(talus_terrain terrain, talus_terrain_info* info) {
  return guarded([&] {
    const auto open = terrain_of(terrain);
    const auto [low, high] = open->bounds();
    give(info,
         {0,
          open->table().frame == Frame::globe,
          open->surface() == Layer::mesh ? TALUS_SURFACE_MESH : TALUS_SURFACE_HEIGHT,
          {low.x, low.y, low.z},
          {high.x, high.y, high.z},
          open->materials().size(),
          open->table().crs.c_str()},
         "info");
  });
}

talus_status talus_terrain_detail(talus_terrain terrain, talus_terrain_details* details) {
  return guarded([&] {
    const auto open = terrain_of(terrain);
    const bool is_heightfield = open->surface() == Layer::height;
    talus_terrain_details found{
        .vertical_datum = open->table().vertical_datum.c_str(),
        .attribution = open->attribution(),
        .has_paint = is_heightfield && !open->materials().empty(),
        .has_instances = open->has(Layer::instances),
        .has_world = open->has(Layer::world),
        .has_imagery = open->has(Layer::imagery),
        .has_polygons = open->has(Layer::polygons),
        .finest_level = open->index().empty() ? 0 : open->index().back().key.level};
    put(found.offset, open->placement().offset);
    put(found.scale, open->placement().scale);
    if (is_heightfield) {
      const PatchGrid grid = HeightfieldSource(*open).grid();
      put(found.origin, grid.origin);
      put(found.spacing, grid.spacing);
      put(found.samples, grid.quads + 1);
    }
    give(details, found, "details");
  });
}

talus_status talus_terrain_material(talus_terrain terrain, int32_t material, const char** name) {
  return guarded([&] {
    const auto open = terrain_of(terrain);
    if (material < 0 || material >= std::ssize(open->materials()))
      throw Misuse("there is no such material");
    required(name, "name") = open->materials()[material].name.c_str();
  });
}

talus_status talus_terrain_materials(talus_terrain terrain, size_t item_size, talus_list* list) {
  return list_items<talus_material>(item_size, list, [&](auto& items) {
    const auto open = terrain_of(terrain);
    for (const Material& material : items.memory.keep(open->materials())) {
      talus_material item{material.name.c_str(), material.texture.c_str(), material.texture_repeat};
      put(item.colour, material.colour);
      items.add(item);
    }
  });
}

talus_status talus_terrain_warnings(talus_terrain terrain, talus_list* list) {
  return list_values(list, [&](ListMemory& memory) {
    const auto open = terrain_of(terrain);
    std::vector<const char*> sentences;
    for (const std::string& warning : open->warnings()) sentences.push_back(memory.text(warning));
    return sentences;
  });
}

talus_status talus_terrain_tiles(talus_terrain terrain, int32_t layer, size_t item_size,
                                 talus_list* list) {
  return list_items<talus_tile_entry>(item_size, list, [&](auto& items) {
    const auto open = terrain_of(terrain);
    if (layer == TALUS_LAYER_SURFACE) {
      // Only the surface's entries are in the terrain's own coordinates.
      const Placement& placement = open->placement();
      const auto area = tiles_under(open->table().layers.at(open->surface()).root);
      if (open->surface() == Layer::mesh)
        add_entries(open->index(), placement, area, items);
      else
        add_entries(TerrainEditor(*open).index(), placement, area, items);
    } else if (layer == TALUS_LAYER_INSTANCES) {
      if (const auto instances = open->instances())
        add_entries(instances->tiles(), {}, tiles_under(instances->root()), items);
    } else if (layer == TALUS_LAYER_WORLD) {
      if (const auto world = open->world())
        add_entries(world->tiles(), {}, tiles_under(world->root()), items);
    } else if (layer == TALUS_LAYER_IMAGERY) {
      if (const auto imagery = open->imagery()) {
        add_entries(imagery->tiles(), {}, [&](TileKey key) { return imagery->box(key); }, items);
      }
    } else {
      throw Misuse("there is no such layer");
    }
  });
}
