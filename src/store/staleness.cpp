#include "store/staleness.h"

#include <fmt/core.h>

#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"
#include "formats/imagery_layout.h"
#include "formats/layer_kinds.h"

namespace talus {

std::string ground_version(const std::filesystem::path& folder) {
  return fmt::format("{:016x}", hash_file(folder / "layer.json").value_or(0));
}

std::string StaleLayer::warning() const {
  const std::string reason = cause == Cause::older_method ? "it was made by an older method"
                             : cause == Cause::input_changed
                                 ? input + " has changed"
                                 : "a layer that it was made from has changed";
  return fmt::format("the {} layer is stale, since {}. Run `talus {}` again.", to_string(layer),
                     reason, kind_of(layer).command);
}

std::vector<StaleLayer> stale_layers(const TileStore& store) {
  using enum StaleLayer::Cause;
  std::vector<StaleLayer> stale;
  for (const auto& [layer, info] : store.table().layers) {
    if (is_stale(layer, info)) stale.push_back({layer, info.stale ? ground_changed : older_method});
  }
  if (has_misfit_imagery(store.table())) stale.push_back({Layer::imagery, ground_changed});
  const std::filesystem::path record = store.path() / polygons_folder / ground_record_name;
  if (std::error_code absent; !store.path().empty() && std::filesystem::exists(record, absent) &&
                              text_of(read_file(record)) != ground_version(store.path())) {
    stale.push_back({Layer::polygons, ground_changed});
  }
  return stale;
}

void warn_of_stale_layers(const TileStore& store, Summary& summary) {
  for (const StaleLayer& stale : stale_layers(store)) summary.warn(stale.warning());
}

void require_current_layers(const TileStore& store, LayerSet used, bool force, Summary& summary) {
  for (const StaleLayer& stale : stale_layers(store)) {
    if (!force && used.contains(stale.layer) && stale.cause == StaleLayer::Cause::ground_changed)
      fail("{}: {} --force exports it as it is.", store.name(), stale.warning());
    summary.warn(stale.warning());
  }
}

}  // namespace talus
