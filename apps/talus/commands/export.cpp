#include "talus/jobs/export.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_export(Command& command) {
  auto& terrain = command.argument<std::filesystem::path>("ARCHIVE", "The terrain to export");
  auto& output = command.output("OUT", "The file or folder to write");
  auto& options = command.options_of<ExportOptions>();
  command.on_job(
      [&](const RunOptions& run) { return export_terrain(terrain, output, options, run); });
}

const Registration export_command("export", "Write a terrain as another program's files",
                                  define_export);

}  // namespace
}  // namespace talus::cli
