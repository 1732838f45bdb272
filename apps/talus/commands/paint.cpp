#include "talus/jobs/paint.h"

#include <cstdio>

#include "command.h"

namespace talus::cli {
namespace {

void define_paint(Command& command) {
  auto& archive = command.state<std::filesystem::path>();
  auto& shown = command.state<std::string>();
  command.table().add("ARCHIVE", archive, "", "A terrain made by talus bake");
  command.table().choice<std::string>("show-rules", shown, {{"shape", "shape"}, {"osm", "osm"}},
                                      "Only print built-in rules, to start your own from");
  auto& options = command.options_of<PaintOptions>();
  command.on_job([&](const RunOptions& run) {
    if (!shown.empty()) {
      std::fputs(built_in_rules(shown).c_str(), stdout);
      return Summary();
    }
    if (archive.empty()) throw UsageError("ARCHIVE is required");
    const std::string rules = options.rules.string();
    if (rules.ends_with(".pbf") || rules.ends_with(".osm") || rules.ends_with(".osm.gz"))
      throw UsageError("RULES is a TOML file; put --osm before an OpenStreetMap extract");
    return paint(archive, options, run);
  });
}

const Registration paint_command("paint", "Paint splatmaps and scatter trees, rocks and grass",
                                 define_paint);

}  // namespace
}  // namespace talus::cli
