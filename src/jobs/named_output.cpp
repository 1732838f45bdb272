#include "jobs/named_output.h"

#include "archive/staged_output.h"
#include "core/cache.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/remarks.h"
#include "export/targets.h"

namespace talus {

Summary export_through_archive(const std::vector<std::string>& inputs,
                               const std::filesystem::path& output, ExportTarget target,
                               std::string_view job, const MakeArchive& make,
                               const RunOptions& run) {
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
      fail("{}: is an input too. Choose another name with -o.", output.string());
  }
  // Finds an output that is busy, unwritable or someone else's before the work, and not after it.
  std::ignore = StagedFile(output, export_job(target), run.force);

  const cache::Entry entry(cache::Kind::cooks,
                           hash_text(resolved_path(output).string(), hash_text(job)));
  const std::filesystem::path archive = entry.folder() / "ground.talus";
  RunOptions in_cache = run;
  in_cache.force = true;
  try {
    Summary summary = make(archive, in_cache);
    const Summary exported = export_to_target(archive, output, {.to = target}, run);
    for (const Summary::Fact& fact : exported.facts()) summary.set(fact.key, fact.value);
    pass_on_remarks(exported, summary);
    summary.set("output", output.string());
    summary.set("exported_to", target_name(target));
    return summary;
  } catch (const Error& error) {
    // The user knows nothing of the archive.
    std::string text = error.what();
    const size_t place = text.find(archive.string());
    if (place == std::string::npos) throw;
    throw Error(text.replace(place, archive.string().size(), output.string()));
  }
}

}  // namespace talus
