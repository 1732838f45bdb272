#include "export/targets.h"

#include <algorithm>
#include <array>

#include "core/option_table.h"
#include "core/output_name.h"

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

/// A target that writes one file, and the names that such a file has.
struct FileTarget {
  ExportTarget target;
  NameKind kind;
  std::string_view writes;
};
constexpr auto file_targets = std::to_array<FileTarget>({
    {ExportTarget::gltf, NameKind::gltf, "a .glb or .gltf file"},
    {ExportTarget::obj, NameKind::obj, "an .obj file"},
    {ExportTarget::dxf, NameKind::dxf, "a .dxf file"},
    {ExportTarget::landxml, NameKind::landxml, "an .xml file"},
    {ExportTarget::geotiff, NameKind::geotiff, "a .tif file"},
    {ExportTarget::terrain_rgb, NameKind::web_tiles, "a .pmtiles or .mbtiles file, or a folder"},
    {ExportTarget::maszyna, NameKind::maszyna, "an .ehf or .pak file, or a folder"},
});

}  // namespace

const std::vector<std::pair<std::string, ExportTarget>>& export_targets() {
  using enum ExportTarget;
  static const std::vector<std::pair<std::string, ExportTarget>> targets{
      {"cesium", cesium},  {"3dtiles", tiles_3d}, {"unreal", unreal},           {"unity", unity},
      {"godot", godot},    {"geotiff", geotiff},  {"terrain-rgb", terrain_rgb}, {"gltf", gltf},
      {"obj", obj},        {"maszyna", maszyna},  {"landxml", landxml},         {"dxf", dxf},
      {"runtime", runtime}};
  return targets;
}

std::string target_name(ExportTarget target) {
  const auto is_it = [target](const auto& named) { return named.second == target; };
  return std::ranges::find_if(export_targets(), is_it)->first;
}

std::optional<ExportTarget> target_named_by(const std::filesystem::path& output) {
  const auto* found = std::ranges::find(file_targets, kind_named(output), &FileTarget::kind);
  return found != file_targets.end() ? std::optional(found->target) : std::nullopt;
}

void require_name_for(ExportTarget target, const std::filesystem::path& output) {
  const auto* found = std::ranges::find(file_targets, target, &FileTarget::target);
  const FileTarget own =
      found != file_targets.end() ? *found : FileTarget{target, NameKind::plain, "a folder"};
  require_fitting_name(
      output, {own.kind},
      "an export to " + target_name(target) + " writes " + std::string(own.writes));
}

bool may_count_for(const Option& option, ExportTarget target) {
  return option.is_for_target(target_name(target)) ||
         (target == ExportTarget::cesium && option.is_for_target("site"));
}

std::string export_job(ExportTarget target) { return "export --to " + target_name(target); }

Summary export_to_target(const std::filesystem::path& terrain, const std::filesystem::path& output,
                         const ExportOptions& given, const RunOptions& run) {
  ExportOptions options = given;
  if (options.to == ExportTarget::by_name)
    options.to = target_named_by(output).value_or(ExportTarget::cesium);
  require_name_for(options.to, output);
  check_ranges(options);
  Summary summary = is_engine(options.to) || options.to == ExportTarget::geotiff
                        ? export_for_engine(terrain, output, options, run)
                        : export_tiles(terrain, output, options, run);
  warn_of_idle_options(options, summary);
  return summary;
}

}  // namespace talus
