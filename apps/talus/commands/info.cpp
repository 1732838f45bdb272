#include "talus/jobs/info.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_info(Command& command) {
  auto& path = command.argument<std::string>("PATH", "A source, an archive, a folder or a tile");
  auto& options = command.options_of<InfoOptions>();
  command.on_job([&](const RunOptions& run) { return info(path, options, run); });
}

const Registration info_command("info", "Describe a source, a terrain or a tile", define_info);

}  // namespace
}  // namespace talus::cli
