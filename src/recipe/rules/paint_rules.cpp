#include "recipe/rules/paint_rules.h"

#include "paint/paint_terrain.h"
#include "recipe/rules/rules_file.h"

namespace talus::recipes {
namespace {

painting::Rules read_paint_rules(const Setting& file, const std::string& osm, Downloads* downloads,
                                 Summary& summary) {
  DataNames data(downloads);
  if (!osm.empty()) {
    Setting names;
    names.items.push_back(
        {.type = Setting::Type::text, .origin = "--osm", .key = "osm", .words = osm});
    data.define(names);
  }
  TableReader reader(file);
  painting::Rules rules = read_rules(reader, data);
  if (!osm.empty() && !data.was_used("osm")) {
    summary.warn(
        R"(No rule uses the --osm file. Add include = "osm" at the top of the rules, or name "osm" as a source.)");
  }
  return rules;
}

}  // namespace

painting::Rules load_paint_rules(const std::filesystem::path& rules_file, const std::string& osm,
                                 Downloads& downloads, Summary& summary) {
  const Setting file = rules_file.empty() ? Setting() : read_settings(rules_file);
  // Read twice, so that a slip in the rules is reported before anything is downloaded.
  painting::check_data(read_paint_rules(file, osm, nullptr, summary));
  painting::Rules rules = read_paint_rules(file, osm, &downloads, summary);
  if (downloads.fetched_any()) painting::check_data(rules);
  return rules;
}

}  // namespace talus::recipes
