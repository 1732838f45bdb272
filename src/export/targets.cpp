#include "export/targets.h"

#include <algorithm>

#include "core/option_table.h"

namespace talus {
namespace {

void warn_of_idle_options(ExportOptions options, Summary& summary) {
  const std::string target = target_name(options.to);
  const OptionTable table = table_of(options);
  for (const Option& option : table.options()) {
    if (option.is_default() || option.is_for_target(target)) continue;
    const bool needs_site = may_count_for(option, options.to);
    if (needs_site && options.tiles.site) continue;
    summary.warn("--" + option.name + (needs_site ? " without --site" : "") +
                 " has no effect on this export");
  }
}

}  // namespace

const std::vector<std::pair<std::string, ExportTarget>>& export_targets() {
  using enum ExportTarget;
  static const std::vector<std::pair<std::string, ExportTarget>> targets{
      {"cesium", cesium}, {"3dtiles", tiles_3d}, {"unreal", unreal},           {"unity", unity},
      {"godot", godot},   {"geotiff", geotiff},  {"terrain-rgb", terrain_rgb}, {"gltf", gltf},
      {"obj", obj},       {"maszyna", maszyna},  {"landxml", landxml},         {"dxf", dxf}};
  return targets;
}

std::string target_name(ExportTarget target) {
  const auto is_it = [target](const auto& named) { return named.second == target; };
  return std::ranges::find_if(export_targets(), is_it)->first;
}

bool may_count_for(const Option& option, ExportTarget target) {
  return option.is_for_target(target_name(target)) ||
         (target == ExportTarget::cesium && option.is_for_target("site"));
}

std::string export_job(ExportTarget target) { return "export --to " + target_name(target); }

Summary export_to_target(const std::filesystem::path& terrain, const std::filesystem::path& output,
                         const ExportOptions& options, const RunOptions& run) {
  check_ranges(options);
  Summary summary = is_engine(options.to) || options.to == ExportTarget::geotiff
                        ? export_for_engine(terrain, output, options, run)
                        : export_tiles(terrain, output, options, run);
  warn_of_idle_options(options, summary);
  return summary;
}

}  // namespace talus
