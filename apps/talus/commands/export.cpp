#include "talus/jobs/export.h"

#include "command.h"
#include "export/targets.h"

namespace talus::cli {
namespace {

void define_export(Command& command) {
  auto& terrain = command.argument<std::filesystem::path>("ARCHIVE", "The terrain to export");
  auto& output = command.output("OUT", "The file or folder to write");
  auto& options = command.options_of<ExportOptions>();
  command.on_job([&](const RunOptions& run) {
    if (options.to == ExportTarget::by_name && !target_named_by(output))
      throw UsageError("--to is required, since " + output.string() +
                       " is not named as a file that export writes");
    return export_terrain(terrain, output, options, run);
  });
}

const Registration export_command("export", "Write a terrain as another program's files",
                                  define_export);

}  // namespace
}  // namespace talus::cli
