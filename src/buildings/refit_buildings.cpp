#include "buildings/refit_buildings.h"

#include "archive/open_store.h"
#include "buildings/building_layer.h"
#include "buildings/plan_scale.h"
#include "core/fail.h"
#include "formats/building_details.h"
#include "formats/layer_kinds.h"

namespace talus {

void refit_buildings(const std::filesystem::path& archive, const RunOptions& run,
                     Summary& summary) {
  if (!is_archive_path(archive)) return;
  const std::shared_ptr<const TileStore> store = open_store_or_shard(archive);
  const TerrainTable& table = store->table();
  const auto found = table.layers.find(Layer::buildings);
  if (found == table.layers.end() || !found->second.stale) return;
  WorkingCopy working_copy(
      archive, {.job = Layer::buildings, .frame = table.frame, .keeps_method_version = true});
  if (store->replaced()) fail("{}: was changed by another run meanwhile.", archive.string());

  const BuildingDetails details = decode_building_details(found->second.details);
  const std::vector<TileEntry> index = store->index(Layer::buildings);
  const auto load = [&](size_t place) {
    const TileKey key = index[place].key;
    const Bytes bytes = store->read(Layer::buildings, key).value_or(Bytes());
    try {
      return decode_building_tile(bytes, table.frame, details.columns.size());
    } catch (const Error& error) {
      fail("{}: buildings tile {}: {}. Run `talus buildings` again.", archive.string(),
           to_string(key), error.what());
    }
  };
  const FittedBuildings fitted =
      store_building_tiles(working_copy, index, load, GroundFit(store, table.frame, run), run);
  working_copy.publish();

  summary.set("buildings_refitted", fitted.shown);
  fitted.warn_of_heights(summary);
  if (fitted.off_the_ground > 0) {
    summary.note(
        fmt::format("{} buildings have no ground near them, and are not shown until they do.",
                    fitted.off_the_ground));
  }
  if (details.area.empty() || !has_ground(table)) return;
  const Box2 read = grown_by_metres(details.area, 32, table.frame);
  if (!read.contains(table.extent.low) || !read.contains(table.extent.high)) {
    summary.note(
        "The ground now reaches beyond the area whose buildings were read. Run `talus buildings` "
        "again to add any that stand there.");
  }
}

}  // namespace talus
