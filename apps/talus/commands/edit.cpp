#include "talus/jobs/edit.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_edit(Command& command) {
  auto& archive =
      command.argument<std::filesystem::path>("ARCHIVE", "A terrain made by talus bake");
  auto& edits = command.argument<std::filesystem::path>(
      "EDITS", "A file that the viewer's brush or a game saved from it");
  auto& options = command.options_of<EditOptions>();
  command.on_job([&](const RunOptions& run) { return edit(archive, edits, options, run); });
}

const Registration edit_command("edit", "Write saved edits into a heightfield's archive",
                                define_edit);

}  // namespace
}  // namespace talus::cli
