#include "talus/jobs/paint.h"

#include "inputs/files/download.h"
#include "inputs/gdal/gdal_session.h"
#include "paint/paint_terrain.h"
#include "recipe/rules/rules_file.h"

namespace talus {
namespace {

painting::Rules read_paint_rules(const recipes::Setting& file, const std::string& osm,
                                 const recipes::Fetching& fetching, Summary& summary) {
  recipes::DataNames data(fetching);
  if (!osm.empty()) {
    recipes::Setting names;
    names.items.push_back(
        {.type = recipes::Setting::Type::text, .origin = "--osm", .key = "osm", .words = osm});
    data.define(names);
  }
  recipes::TableReader reader(file);
  painting::Rules rules = recipes::read_rules(reader, data);
  if (!osm.empty() && !data.was_used("osm")) {
    summary.warn(
        R"(No rule uses the --osm file. Add include = "osm" at the top of the rules, or name "osm" as a source.)");
  }
  return rules;
}

}  // namespace

Summary paint(const std::filesystem::path& archive, const PaintOptions& options,
              const RunOptions& run) {
  fit_gdal_cache(run.memory);
  const recipes::Setting file =
      options.rules.empty() ? recipes::Setting() : recipes::read_settings(options.rules);
  Summary prepared;
  // Read twice, so that a slip in the rules is reported before anything is downloaded.
  painting::check_data(read_paint_rules(file, options.osm, {}, prepared));
  const recipes::Fetching fetching = recipes::cached_downloads(options.refresh, prepared, run);
  const painting::Rules rules = read_paint_rules(file, options.osm, fetching, prepared);
  if (prepared.find("downloads") != nullptr) painting::check_data(rules);
  Summary summary = painting::paint_terrain(archive, rules, {options.meshes, options.source}, run);
  summary.merge(prepared);
  return summary;
}

}  // namespace talus
