#include "cook/cook_request.h"

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/with_origin.h"
#include "inputs/crs/crs_options.h"
#include "sources/raster/raster_file.h"
#include "sources/stack/source_list.h"

namespace talus {
namespace {

/// The globe where there is a georeferenced raster, with any meshes as insets.
Frame default_frame(std::span<const SourceFile> files, const CookOptions& options) {
  const auto raster = std::ranges::find(files, SourceKind::raster, &SourceFile::kind);
  if (raster == files.end() || !options.crs.empty()) return Frame::local;
  Summary ignored;
  return open_raster(*raster, options_of(*raster, options.source), ignored)->grid().crs.empty()
             ? Frame::local
             : Frame::globe;
}

void check_against_output(const CookRequest& request, const std::filesystem::path& output,
                          Summary& summary) {
  const CookOptions& options = request.options;
  const bool on_globe = request.frame == Frame::globe;
  if (options.shard.count > 1 && !is_archive_path(output))
    fail("{}: a shard is an archive. End its name in .talus.", output.string());
  if (on_globe && !options.crs.empty()) {
    fail("{}: the globe is always WGS 84. Leave out --crs, or did you mean --source-crs?",
         output.string());
  }
  if (!on_globe && (!options.water.empty() || options.sea_level)) {
    fail(
        "{}: water masks are for the globe. Use --frame globe, or leave out --water and "
        "--sea-level.",
        output.string());
  }
  if (on_globe && options.keep_holes)
    summary.note("The globe has no holes, so --keep-holes was not used.");
  if (options.gzip && on_globe && !is_archive_path(output)) {
    summary.note(
        "The tiles are gzipped, so a web server must send them with Content-Encoding: gzip. `talus "
        "serve` does.");
  } else if (options.gzip) {
    summary.note("--gzip only concerns Cesium folders, and was not used.");
  }
}

}  // namespace

CookRequest request_cook(const std::vector<std::string>& sources,
                         const std::filesystem::path& output, const CookOptions& options,
                         Summary& summary) {
  summary.set("output", output.string());
  CookRequest request{list_sources(sources, summary)};
  const std::string name = request.files.front().path;
  request.options = with_origin(name, [&] { return settled(options); });
  give_settings(request.files, request.options.source, summary);
  if (output.empty()) fail("{}: no output was given. Name one with -o.", name);
  request.frame = options.frame ? *options.frame : default_frame(request.files, request.options);
  summary.set("frame", std::string(to_string(request.frame)));
  summary.set("sources", request.files.size());
  check_against_output(request, output, summary);
  return request;
}

}  // namespace talus
