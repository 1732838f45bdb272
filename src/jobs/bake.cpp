#include "talus/jobs/bake.h"

#include "bake/bake_heightfield.h"
#include "core/fail.h"
#include "export/targets.h"
#include "jobs/named_output.h"
#include "jobs/stale_layers.h"

namespace talus {

Summary bake(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const BakeOptions& options, const RunOptions& run) {
  check_bake_name(output);
  if (const std::optional<ExportTarget> target = target_named_by(output)) {
    if (options.shard.count > 1)
      fail("{}: a shard is an archive. End its name in .talus.", output.string());
    const auto make = [&](const std::filesystem::path& archive, const RunOptions& how) {
      return bake_heightfield(sources, archive, options, how);
    };
    return export_through_archive(sources, output, *target, "bake", make, run);
  }
  Summary summary = bake_heightfield(sources, output, options, run);
  follow_new_ground(output, run, summary);
  return summary;
}

}  // namespace talus
