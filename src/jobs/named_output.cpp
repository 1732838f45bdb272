#include "jobs/named_output.h"

#include "archive/staged_output.h"
#include "core/cache.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/output_name.h"
#include "core/remarks.h"
#include "export/targets.h"
#include "sources/catalogue.h"

namespace talus {

std::optional<Frame> check_cook_name(const std::filesystem::path& output,
                                     std::optional<Frame> given) {
  const std::optional<ExportTarget> target = target_named_by(output);
  if (!target) {
    require_fitting_name(output, {NameKind::archive},
                         "cook writes a folder, or a .talus, .glb, .gltf, .obj, .dxf, .xml, .tif, "
                         ".pmtiles, .mbtiles or .ehf file");
  }
  if (target == ExportTarget::maszyna && given == Frame::globe)
    fail("{}: MaSzyna needs metres. Leave out --frame globe.", output.string());
  if (given || !target || target == ExportTarget::terrain_rgb) return given;
  // A model or a drawing is in metres, and ends where the data does.
  return Frame::local;
}

void check_bake_name(const std::filesystem::path& output) {
  require_fitting_name(
      output, {NameKind::archive, NameKind::geotiff, NameKind::web_tiles},
      "bake writes a .talus, .tif, .pmtiles or .mbtiles file, and meshes come from `talus cook`");
}

void check_export_place(const std::vector<std::string>& sources,
                        const std::filesystem::path& output, ExportTarget target, bool force) {
  if (std::error_code absent; !sources.empty() && std::filesystem::exists(output, absent)) {
    Summary ignored;
    for (const SourceFile& source : list_sources(sources, ignored)) {
      if (std::filesystem::equivalent(source.path, output, absent))
        fail("{}: is an input too. Choose another name with -o.", output.string());
    }
  }
  std::ignore = StagedFile(output, export_job(target), force);
}

std::optional<Frame> check_sharded_job(std::string_view job,
                                       const std::vector<std::string>& sources,
                                       const std::filesystem::path& output,
                                       std::optional<Frame> frame, bool force) {
  const std::optional<ExportTarget> target = target_named_by(output);
  if (job == "bake") {
    check_bake_name(output);
  } else if (target == ExportTarget::geotiff) {
    fail("{}: a GeoTIFF is a grid, which a cook's shards do not hold. Use bake.", output.string());
  } else {
    frame = check_cook_name(output, frame);
  }
  if (target) check_export_place(sources, output, *target, force);
  return frame;
}

Summary export_through_archive(const std::vector<std::string>& sources,
                               const std::filesystem::path& output, ExportTarget target,
                               std::string_view job, const MakeArchive& make,
                               const RunOptions& run) {
  check_export_place(sources, output, target, run.force);
  const cache::Entry entry(cache::Kind::cooks,
                           hash_text(resolved_path(output).string(), hash_text(job)));
  const std::filesystem::path archive = entry.folder() / "ground.talus";
  RunOptions in_cache = run;
  in_cache.force = true;
  try {
    Summary summary = make(archive, in_cache);
    const Summary exported = export_to_target(archive, output, {.to = target}, run);
    for (const Summary::Fact& fact : exported.facts()) summary.set(fact.key, fact.value);
    pass_on_remarks(exported, summary);
    summary.set("output", output.string());
    summary.set("exported_to", target_name(target));
    return summary;
  } catch (const Error& error) {
    // The user knows nothing of the archive.
    std::string text = error.what();
    const size_t place = text.find(archive.string());
    if (place == std::string::npos) throw;
    throw Error(text.replace(place, archive.string().size(), output.string()));
  }
}

}  // namespace talus
