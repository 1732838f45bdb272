#include "talus/jobs/paint.h"

#include <cstdio>

#include "source_flags.h"

namespace talus::cli {
namespace {

void define_paint(Command& command) {
  auto& archive = command.state<std::filesystem::path>();
  auto& options = command.state<PaintOptions>();
  auto& shown = command.state<std::string>();
  command.option("ARCHIVE", "", "A terrain made by talus bake", archive);
  command.option("RULES", "", "A TOML file of rules (default: built-in ones)", options.rules);
  command.option("--osm", "FILE", "An OpenStreetMap extract to paint from", options.osm);
  command.flag("--refresh", "Fetch from servers afresh, and fail if one cannot be reached",
               options.refresh);
  command.choice<std::string>("--show-rules", "Only print built-in rules, to start your own from",
                              {{"shape", "shape"}, {"osm", "osm"}}, shown);
  command.list("--mesh", "SOURCE", "Meshes for rules by material (default: those baked)",
               options.meshes);
  add_source_flags(command, options.source);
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
