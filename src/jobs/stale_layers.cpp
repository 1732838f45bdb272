#include "jobs/stale_layers.h"

#include <fmt/core.h>

#include "archive/open_store.h"
#include "buildings/refit_buildings.h"
#include "polygons/refit_polygons.h"
#include "store/staleness.h"

namespace talus {

void follow_new_ground(const std::filesystem::path& terrain, const RunOptions& run,
                       Summary& summary) {
  const std::vector<StaleLayer> outdated = stale_layers(*open_store_or_shard(terrain));
  for (const StaleLayer& stale : outdated) {
    if (stale.cause != StaleLayer::Cause::ground_changed) continue;
    try {
      if (stale.layer == Layer::polygons) refit_polygons(terrain, run, summary);
      if (stale.layer == Layer::buildings) refit_buildings(terrain, run, summary);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      // The ground itself is done, and stays.
      summary.warn(fmt::format("{} It could not be fitted to the new ground: {}", stale.warning(),
                               error.what()));
    }
  }
  if (outdated.empty()) return;
  std::vector<std::string> names;
  for (const StaleLayer& stale : stale_layers(*open_store_or_shard(terrain)))
    names.emplace_back(to_string(stale.layer));
  if (!names.empty()) summary.set("stale_layers", std::move(names));
}

}  // namespace talus
