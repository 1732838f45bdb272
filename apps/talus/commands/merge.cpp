#include "talus/jobs/merge.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_merge(Command& command) {
  auto& shards = command.state<std::vector<std::string>>();
  auto& output = command.state<std::filesystem::path>();
  command.list("SHARD", "", "Every shard of one cook or bake, in any order", shards,
               Command::Need::required);
  command.option("-o,--output", "OUT.talus", "The archive to write", output,
                 Command::Need::required);
  command.on_job(
      [&](const RunOptions& run) { return merge({shards.begin(), shards.end()}, output, run); });
}

const Registration merge_command("merge", "Join the shards of a cook or a bake", define_merge);

}  // namespace
}  // namespace talus::cli
