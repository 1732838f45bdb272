#include "recipe/steps/left_over_layers.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <ranges>
#include "archive/archive_file.h"
#include "archive/open_store.h"
#include "archive/working_copy.h"
#include "formats/layer_kinds.h"

namespace talus::recipes {
namespace {

namespace fs = std::filesystem;

bool is_made_by(std::span<const Step> steps, const fs::path& archive, Layer job) {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return step.layer == job && step.output.lexically_normal() == archive.lexically_normal();
  });
}

/// A step that keeps saved edits records its layer like any other, yet could not make it again.
bool holds_edits(const fs::path& archive, Layer job) {
  const ArchiveFile file(archive, sql::Database::Mode::read, archive.string());
  return std::ranges::any_of(file.cells(job), &CellRecord::is_edited);
}

void drop_job(const fs::path& archive, Layer job) {
  const TerrainTable table = open_store(archive)->table();
  const auto goes = [&](const auto& layer) { return kind_of(layer.first).job == job; };
  // An archive without layers would still hold the next step to its frame.
  if (std::ranges::all_of(table.layers, goes)) {
    fs::remove(archive);
    return;
  }
  WorkingCopy working_copy(archive, {.job = job, .frame = table.frame});
  working_copy.remove_layers();
  working_copy.publish();
}

}  // namespace

void drop_left_over_layers(std::span<const Step> steps, const Ledger& ledger, Summary& summary) {
  std::set<fs::path> archives;
  for (const Step& step : steps) {
    const bool makes_ground = step.layer && kind_of(*step.layer).is_ground;
    if (makes_ground && is_archive_path(step.output)) archives.insert(step.output);
  }
  for (const fs::path& archive : archives) {
    // Each comes before the ground that it lies on.
    for (const LayerKind& kind : std::views::reverse(layer_kinds())) {
      const Layer job = kind.job;
      if (kind.layer != job || is_made_by(steps, archive, job)) continue;
      const uint64_t found = terrain_fingerprint(archive, job);
      if (found == 0) continue;
      if (ledger.has_made(found) && !holds_edits(archive, job)) {
        drop_job(archive, job);
        summary.note(fmt::format("{}: its {} layer was removed, since no step makes it any more.",
                                 archive.string(), to_string(job)));
      } else {
        summary.warn(fmt::format(
            "{}: no step makes its {} layer, which is kept and may be exported. To be rid of it, "
            "delete the archive and build again.",
            archive.string(), to_string(job)));
      }
    }
  }
}

bool drop_layers_to_remake(const fs::path& archive, std::span<const Layer> jobs,
                           std::span<const Step> later, const Ledger& ledger) {
  const auto is_own = [&](Layer job) {
    return is_made_by(later, archive, job) && ledger.has_made(terrain_fingerprint(archive, job)) &&
           !holds_edits(archive, job);
  };
  if (!std::ranges::all_of(jobs, is_own)) return false;
  for (const Layer job : std::views::reverse(jobs)) drop_job(archive, job);
  return true;
}

}  // namespace talus::recipes
