#include "talus/jobs/merge.h"

#include "bake/bake_heightfield.h"
#include "cook/globe/globe_cook.h"
#include "cook/local/local_cook.h"
#include "jobs/stale_layers.h"
#include "merge/shards.h"

namespace talus {

Summary merge(const std::vector<std::filesystem::path>& shards, const std::filesystem::path& output,
              const RunOptions& run) {
  const std::unique_ptr<WorkingCopy> joined = join_shards(shards, output, run);
  Summary summary;
  summary.set("output", output.string());
  summary.set("shards", shards.size());
  if (joined->job() == Layer::height) {
    finish_heightfield(*joined, run, summary);
  } else if (joined->table().frame == Frame::globe) {
    finish_globe(*joined, run, summary);
  } else {
    finish_local(*joined, run, summary);
  }
  joined->publish();
  list_stale_layers(output, summary);
  return summary;
}

}  // namespace talus
