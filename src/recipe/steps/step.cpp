#include "recipe/steps/step.h"

#include "archive/manifest.h"
#include "archive/open_store.h"
#include "archive/remembered_checksum.h"
#include "archive/workspace.h"
#include "core/hash.h"
#include "formats/layer_kinds.h"
#include "formats/table_json.h"
#include "talus/core/error.h"
#include "vectors/figures/figure_set.h"

namespace talus::recipes {

namespace fs = std::filesystem;

uint64_t choice_fingerprint(const FeatureChoice& choice, uint64_t seed) {
  return hash_text(choice.source.path + '\n' + choice.source.crs, fingerprint(choice, seed));
}

uint64_t ground_fingerprint(const std::filesystem::path& terrain) {
  if (!is_archive_path(terrain)) return terrain_fingerprint(terrain);
  uint64_t hash = 0;
  for (const LayerKind& kind : layer_kinds()) {
    if (kind.is_ground) hash = hash_number(terrain_fingerprint(terrain, kind.job), hash);
  }
  return hash;
}

WrittenFiles written_files(const fs::path& output) {
  const OutputPlace place = OutputPlace::of_existing(resolved_path(output));
  const std::optional<Manifest> manifest = read_manifest(place.manifest());
  if (std::error_code absent; !manifest || fs::exists(place.next_manifest(), absent)) return {};
  WrittenFiles written{hash_text(manifest->job)};
  for (const auto& [name, checksum] : manifest->files) {
    const platform::FileTimes times =
        platform::file_times(place.folder / name).value_or(platform::FileTimes());
    written.fingerprint = hash_number(times.modified.time_since_epoch().count(),
                                      hash_number(checksum, written.fingerprint));
    written.stamps = hash_text(stamp_of(times), written.stamps);
  }
  return written;
}

uint64_t terrain_fingerprint(const fs::path& terrain, std::optional<Layer> layer) {
  if (!is_archive_path(terrain)) return written_files(terrain).fingerprint;
  TerrainTable table;
  try {
    table = open_store(terrain)->table();
  } catch (const Error&) {
    return 0;
  }
  if (layer)
    std::erase_if(table.layers,
                  [&](const auto& other) { return kind_of(other.first).job != *layer; });
  if (table.layers.empty()) return 0;
  // All that a reader of these layers sees, and not how they came to be.
  for (auto& [kind, info] : table.layers) {
    info.stale = is_stale(kind, info);
    info.options = "{}";
    info.sources.clear();
    info.source_settings.clear();
    info.other_inputs.clear();
  }
  derive_totals(table);
  return hash_text(encode_table(table));
}

}  // namespace talus::recipes
