#include "talus/jobs/info.h"

#include "source_flags.h"

namespace talus::cli {
namespace {

void define_info(Command& command) {
  auto& path = command.state<std::string>();
  auto& options = command.state<InfoOptions>();
  command.option("PATH", "", "A source, an archive, a folder or a tile", path,
                 Command::Need::required);
  add_source_flags(command, options.source);
  command.on_job([&](const RunOptions& run) { return info(path, options, run); });
}

const Registration info_command("info", "Describe a source, a terrain or a tile", define_info);

}  // namespace
}  // namespace talus::cli
