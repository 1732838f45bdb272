#include "polygons/refit_polygons.h"

#include <functional>

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/progress.h"
#include "formats/json.h"
#include "formats/vctr/polygon_tree.h"
#include "polygons/polygon_layer.h"
#include "polygons/tile_maker.h"
#include "runtime/polygons/tileset_folder.h"
#include "schedule/parallel.h"
#include "store/staleness.h"

namespace talus {
namespace {

/// Gives `output` each of the tiles with new heights.
void refit_tiles(std::span<const TileEntry> index, const std::function<Bytes(TileKey)>& read,
                 const PolygonGrid& grid, const HeightRanges& ground, PolygonOutput& output,
                 const RunOptions& run) {
  Progress progress(run, "fitting polygons", static_cast<double>(index.size()));
  const auto refit = [&](size_t i) {
    MadePolygonTile made{index[i], read(index[i].key)};
    const Box2 box = grid.box_of(made.entry.key);
    try {
      PolygonTile tile = decode_own_tile(made.bytes, grid.frame, box).polygons;
      if (tile.shapes.empty()) fail("it has no polygons");
      ground.set_heights(tile, box);
      take_heights(tile, made.entry);
      made.bytes = with_vctr_heights(made.bytes, tile.shapes);
    } catch (const Error& error) {
      fail("polygon tile {} is damaged: {}.", to_string(made.entry.key), error.what());
    }
    // No source has this fingerprint, so `talus polygons` makes the tile afresh.
    output.put(made, 0);
    progress.advance();
  };
  parallel_for(index.size(), run, refit, PolygonTileMaker::tile_memory);
}

size_t refit_archive(const std::shared_ptr<const TileStore>& store, const RunOptions& run,
                     Summary& summary) {
  const TerrainTable& table = store->table();
  LayerInfo layer = table.layers.at(Layer::polygons);
  PolygonChoices choices = PolygonChoices::of_layer(layer);
  const HeightRanges ground(store, {.shown_levels = choices.shown_levels}, run);
  WorkingCopy working_copy(
      store->path(), {.job = Layer::polygons, .frame = table.frame, .keeps_method_version = true});
  if (store->replaced()) fail("another program has changed the archive.");
  // The copy may hold the work of a run that was stopped.
  working_copy.remove_layers();
  const std::vector<TileEntry> index = store->index(Layer::polygons);
  try {
    const auto read = [&](TileKey key) { return store->read(Layer::polygons, key).value(); };
    refit_tiles(index, read, {table.frame, layer.root}, ground,
                *PolygonOutput::adding_to(working_copy), run);
  } catch (...) {
    working_copy.abandon();
    throw;
  }
  choices.ground = ground_mark(ground);
  layer.options = choices.to_json();
  layer.vertical_datum = table.vertical_datum;
  working_copy.layer(Layer::polygons) = layer;
  working_copy.publish();
  if (choices.area && choices.area->intersection(table.extent) != table.extent) {
    summary.warn(
        "the ground now reaches beyond the area that the polygons were read in. If their sources "
        "have more there, run `talus polygons` again.");
  }
  return index.size();
}

size_t refit_folder(const std::shared_ptr<const TileStore>& store, const RunOptions& run) {
  const std::filesystem::path folder = store->path() / polygons_folder;
  const bool shown_levels = std::filesystem::exists(folder / shown_levels_record_name);
  const HeightRanges ground(store, {.shown_levels = shown_levels}, run);
  const std::unique_ptr<PolygonOutput> output = PolygonOutput::open(
      folder, store->table(), {ground_version(store->path()), shown_levels}, {}, false);
  const Bytes tileset = read_file(folder / "tileset.json", max_tile_bytes);
  std::vector<TileEntry> index;
  for (const PolygonNode& node : decode_polygon_tileset(text_of(tileset), files_in(folder))) {
    if (const std::optional<TileKey> key = polygon_tile_key(node.content))
      index.push_back({*key, static_cast<float>(node.error / polygon_error_factor)});
  }
  LayerInfo layer{.root = globe_polygon_root()};
  layer.details = json_text(json_member(parse_json(text_of(tileset), "the tileset"), "extras"));
  const auto read = [&](TileKey key) { return files_in(folder)(polygon_tile_name(key)); };
  refit_tiles(index, read, {Frame::globe, layer.root}, ground, *output, run);
  return output->publish(layer).size();
}

}  // namespace

void refit_polygons(const std::filesystem::path& terrain, const RunOptions& run, Summary& summary) {
  const std::shared_ptr<const TileStore> store = open_store(terrain);
  const RunOptions frugal = with_polygon_memory(run);
  summary.set("polygon_tiles_refitted", is_archive_path(terrain)
                                            ? refit_archive(store, frugal, summary)
                                            : refit_folder(store, frugal));
}

void refit_polygon_cells(WorkingCopy& working_copy, const HeightRanges& ground,
                         const RunOptions& run) {
  const std::unique_ptr<PolygonOutput> output = PolygonOutput::adding_to(working_copy);
  const auto read = [&](TileKey key) { return output->read(key); };
  const PolygonGrid grid{working_copy.table().frame, working_copy.layer(Layer::polygons).root};
  refit_tiles(output->index(), read, grid, ground, *output, run);
}

}  // namespace talus
