#include "jobs/cook_output.h"

#include "archive/open_store.h"
#include "archive/staged_output.h"
#include "cook/globe/globe_cook.h"
#include "cook/local/local_cook.h"
#include "core/cache.h"
#include "core/hash.h"
#include "core/remarks.h"
#include "export/targets.h"

namespace talus {
namespace {

/// The archive behind the folder is kept in the cache, so that the next run redoes only what
/// changed.
void cook_local_folder(const CookRequest& request, const std::filesystem::path& folder,
                       const RunOptions& run, Summary& summary) {
  const auto& [files, frame, options, painted] = request;
  if (options.dry_run) return cook_local(files, {}, options, run, summary);
  StagedFolder staged(folder, "cook", run.force);
  const cache::Entry entry(cache::Kind::cooks, hash_text(staged.workspace().target().string()));
  const std::filesystem::path archive = entry.folder() / "ground.talus";
  RunOptions in_cache = run;
  in_cache.force = true;
  cook_local(files, archive, options, in_cache, summary, {}, painted);
  Summary exported;
  export_3d_tiles(archive, staged, {.geoid = options.source.geoid}, run, exported);
  for (const Summary::Fact& fact : exported.facts()) summary.set(fact.key, fact.value);
  pass_on_remarks(exported, summary);
}

}  // namespace

bool cook_output(const CookRequest& request, const std::filesystem::path& output,
                 const RunOptions& run, Summary& summary) {
  if (request.frame == Frame::globe) {
    cook_globe(request.files, output, request.options, run, summary);
  } else if (is_archive_path(output)) {
    cook_local(request.files, output, request.options, run, summary, {}, request.painted);
  } else {
    cook_local_folder(request, output, run, summary);
    return false;
  }
  return !request.options.dry_run;
}

}  // namespace talus
