#include "talus/jobs/merge.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_merge(Command& command) {
  auto& shards =
      command.argument<std::vector<std::string>>("SHARD", "Every shard of one job, in any order");
  auto& output =
      command.output("OUT.talus", "The archive to write, or any output of the shards' own command");
  command.on_job(
      [&](const RunOptions& run) { return merge({shards.begin(), shards.end()}, output, run); });
}

const Registration merge_command("merge",
                                 "Join the shards of a cook, a bake, paint, polygons or imagery",
                                 define_merge);

}  // namespace
}  // namespace talus::cli
