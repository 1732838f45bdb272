#include "talus/jobs/cook.h"

#include <algorithm>
#include <cmath>

#include "archive/staged_output.h"
#include "archive/tile_store.h"
#include "cook/globe/globe_cook.h"
#include "cook/local/local_cook.h"
#include "core/cache.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/remarks.h"
#include "export/targets.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "jobs/stale_layers.h"
#include "sources/raster/raster_file.h"

namespace talus {
namespace {

/// Heights are held as floats, which cannot keep a smaller bound on any real ground.
constexpr double least_max_error = 0.001;

void check_cook_options(const std::string& name, const std::filesystem::path& output,
                        const CookOptions& options) {
  if (options.max_error &&
      !(*options.max_error >= least_max_error && std::isfinite(*options.max_error))) {
    fail(
        "{}: an error of {} m cannot be held, since tiles round their heights. Give a --max-error "
        "of {} m or more.",
        name, *options.max_error, least_max_error);
  }
  if (output.empty()) fail("{}: no output was given. Name one with -o.", name);
  if (options.shard.index < 1 || options.shard.index > options.shard.count) {
    fail("{}: there is no shard {} of {}. Shards count from 1.", output.string(),
         options.shard.index, options.shard.count);
  }
  if (options.shard.count > 1 && !is_archive_path(output)) {
    fail("{}: a shard is an archive. End its name in .talus.", output.string());
  }
  for (const std::optional<double> height : {options.sea_level, options.source.outside_height}) {
    if (height && !(std::abs(*height) <= 1e6))
      fail("{}: --sea-level and --outside-height must be heights in metres.", name);
  }
}

/// The globe where there is a georeferenced raster, with any meshes as insets.
Frame default_frame(std::span<const SourceFile> files, const CookOptions& options) {
  const auto raster = std::ranges::find(files, SourceKind::raster, &SourceFile::kind);
  if (raster == files.end() || !options.crs.empty()) return Frame::local;
  Summary ignored;
  return open_raster(*raster, options.source, ignored)->grid().crs.empty() ? Frame::local
                                                                           : Frame::globe;
}

/// The archive behind the folder is kept in the cache, so that the next run redoes only what
/// changed.
void cook_local_folder(std::span<const SourceFile> files, const std::filesystem::path& folder,
                       const CookOptions& options, const RunOptions& run, Summary& summary) {
  if (options.dry_run) return cook_local(files, {}, options, run, summary);
  StagedFolder staged(folder, "cook", run.force);
  const cache::Entry entry(cache::Kind::cooks, hash_text(staged.workspace().target().string()));
  const std::filesystem::path archive = entry.folder() / "ground.talus";
  RunOptions in_cache = run;
  in_cache.force = true;
  cook_local(files, archive, options, in_cache, summary);
  Summary exported;
  export_3d_tiles(archive, staged, {.geoid = options.source.geoid}, run, exported);
  for (const Summary::Fact& fact : exported.facts()) summary.set(fact.key, fact.value);
  pass_on_remarks(exported, summary);
}

}  // namespace

Summary cook(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const CookOptions& given, const RunOptions& run) {
  CookOptions options = given;
  options.crs = read_crs_option(given.crs);
  options.source.crs = read_crs_option(given.source.crs);
  Summary summary;
  summary.set("output", output.string());
  fit_gdal_cache(run.memory);
  const std::vector<SourceFile> files = list_sources(sources, summary);
  check_cook_options(files.front().path, output, options);
  const Frame frame = options.frame ? *options.frame : default_frame(files, options);
  summary.set("frame", std::string(to_string(frame)));
  summary.set("sources", files.size());

  if (frame == Frame::globe) {
    if (!options.crs.empty())
      fail("{}: the globe is always WGS 84. Leave out --crs, or did you mean --source-crs?",
           output.string());
    cook_globe(files, output, options, run, summary);
  } else if (!options.water.empty() || options.sea_level) {
    fail(
        "{}: water masks are for the globe. Use --frame globe, or leave out --water and "
        "--sea-level.",
        output.string());
  } else if (is_archive_path(output)) {
    cook_local(files, output, options, run, summary);
  } else {
    cook_local_folder(files, output, options, run, summary);
  }

  if (!options.dry_run && (frame == Frame::globe || is_archive_path(output)))
    list_stale_layers(output, summary);
  if (options.gzip && frame == Frame::globe && !is_archive_path(output)) {
    summary.note(
        "The tiles are gzipped, so a web server must send them with Content-Encoding: gzip. `talus "
        "serve` does.");
  } else if (options.gzip) {
    summary.note("--gzip only concerns Cesium folders, and was not used.");
  }
  return summary;
}

}  // namespace talus
