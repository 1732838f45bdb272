#include "jobs/cook_shaped.h"

#include "archive/open_store.h"
#include "inputs/crs/egm96.h"
#include "inputs/crs/proj_database.h"
#include "jobs/cook_output.h"
#include "talus/runtime/world.h"

namespace talus {
namespace {

/// Metres, so that the tiles stay under the surfaces of the roads.
constexpr double bound_under_roads = 0.05;

/// The raster has the heightfield's datum, which it cannot declare.
SourceOptions raster_options(const TerrainTable& table, const SourceOptions& of_sources) {
  const std::string& datum = table.layers.at(Layer::height).vertical_datum;
  if (datum == ellipsoid_datum) return {.geoid = "none"};
  return {.crs = datum.empty() || table.crs.empty()
                     ? ""
                     : with_datum_named(table.crs, datum).value_or(""),
          .geoid = datum == egm96_name ? "" : of_sources.geoid};
}

/// Cooks the plain sources beside the raster, for their materials.
std::filesystem::path cook_plain(CookRequest request, const std::filesystem::path& raster,
                                 RunOptions run) {
  std::filesystem::path archive = raster.parent_path() / "materials.talus";
  run.force = true;
  request.frame = Frame::local;
  Summary unused;
  cook_output(request, archive, run, unused);
  return archive;
}

}  // namespace

Summary cook_shaped(const recipes::ShapedCookWork& work, const std::filesystem::path& output,
                    const RunOptions& run) {
  const TerrainTable table = open_store(work.archive)->table();
  Summary reported_by_the_bake;
  CookRequest plain =
      request_cook(work.plain.sources, output, work.plain.options, reported_by_the_bake);
  const bool has_meshes = std::ranges::count(plain.files, SourceKind::mesh, &SourceFile::kind) > 0;
  CookOptions options = work.plain.options;
  options.frame = plain.frame;
  options.source = raster_options(table, options.source);

  Summary summary;
  if (plain.frame == Frame::local) {
    const std::optional<World> world = World::open(work.archive);
    if (world && world->has(WorldPart::roads) && !options.max_error)
      options.max_error = bound_under_roads;
    options.keep_holes = true;
  }
  CookRequest request = request_cook({work.raster.string()}, output, options, summary);
  if (plain.frame == Frame::local && work.is_painted) {
    request.painted = work.archive;
  } else if (plain.frame == Frame::local && has_meshes) {
    plain.options.crs = table.crs;
    request.painted = cook_plain(std::move(plain), work.raster, run);
  }
  if (has_meshes) {
    summary.note(
        "The tiles follow the shaped heightfield, in which a mesh's walls are slopes. "
        "shaped = false under [cook] cooks the sources as they are.");
  }
  cook_output(request, output, run, summary);
  return summary;
}

}  // namespace talus
