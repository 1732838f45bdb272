#include "jobs/stale_layers.h"

#include "archive/staleness.h"

namespace talus {

void list_stale_layers(const std::filesystem::path& terrain, Summary& summary) {
  std::vector<std::string> names;
  for (const StaleLayer& stale : stale_layers(*TileStore::open_any(terrain)))
    names.emplace_back(to_string(stale.layer));
  if (!names.empty()) summary.set("stale_layers", std::move(names));
}

}  // namespace talus
