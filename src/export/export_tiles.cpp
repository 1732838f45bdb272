#include "archive/open_store.h"
#include "core/fail.h"
#include "export/cad/cad_exports.h"
#include "export/cesium/terrain_files.h"
#include "export/maszyna/maszyna_export.h"
#include "export/meshes/mesh_exports.h"
#include "export/pages/pages.h"
#include "export/runtime_export.h"
#include "export/scene/scene_files.h"
#include "export/targets.h"
#include "export/terrain_rgb/rgb_tiles.h"
#include "store/staleness.h"

namespace talus {
namespace {

SceneOptions scene_options(const ExportOptions& options, const RunOptions& run = {}) {
  const TileExportOptions& tiles = options.tiles;
  return {tiles.page,
          tiles.geoid,
          tiles.uncompressed,
          options.engine.features,
          options.engine.encoding,
          run,
          tiles.full_levels};
}

/// Those beside the ground that an export holds.
LayerSet layers_shown(const TerrainTable& table, const ExportOptions& options) {
  using enum Layer;
  if (options.to == ExportTarget::runtime)
    return {mesh, height, normal, splat, instances, polygons, world, imagery, buildings};
  if (options.to != ExportTarget::cesium && options.to != ExportTarget::tiles_3d) return {};
  if (options.tiles.site || !table.layers.contains(mesh))
    return {splat, world, imagery, buildings, polygons};
  return {world, imagery, buildings, polygons};
}

void write_cesium(const std::shared_ptr<const TileStore>& store, const ExportOptions& options,
                  const RunOptions& run, const std::function<void(const TileFiles&)>& write,
                  Summary& summary) {
  // In these two cases, terrain_files says what the terrain lacks.
  if (!options.tiles.site && store->table().frame != Frame::globe)
    return write(*terrain_files(store));
  SceneFiles scene(store, scene_options(options), summary);
  if (scene.scene().empty()) return write(*terrain_files(store));

  if (options.tiles.site && !scene.add_page(scene_options(options, run), summary))
    fail("--site: {}", missing_cesium);
  if (options.tiles.gzip && scene.scene().ground.kind == SceneGround::Kind::terrain) {
    summary.note("the .terrain files are gzipped: their server must send Content-Encoding: gzip");
  }
  write(scene.files());
}

SceneFiles tiles_3d_scene(std::shared_ptr<const TileStore> store, const TileExportOptions& options,
                          Summary& summary) {
  return {std::move(store), scene_options({.tiles = options}), summary,
          SceneFiles::Ground::tileset};
}

}  // namespace

void export_3d_tiles(const std::filesystem::path& terrain, StagedFolder& folder,
                     const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  write_tile_files(tiles_3d_scene(open_store(terrain), options, summary).files(), folder, run,
                   summary);
  folder.publish();
}

Summary export_tiles(const std::filesystem::path& terrain, const std::filesystem::path& output,
                     const ExportOptions& options, const RunOptions& run) {
  const std::shared_ptr<const TileStore> store = open_store(terrain);
  if (std::error_code ignored; std::filesystem::equivalent(terrain, output, ignored)) {
    fail("{}: is the terrain being exported. Choose another output with -o.", output.string());
  }
  const TileExportOptions& tiles = options.tiles;
  Summary summary;
  summary.set("output", output.string());
  require_current_layers(*store, layers_shown(store->table(), options), run.force, summary);

  const auto write_folder = [&](const TileFiles& files, bool gzip = false) {
    StagedFolder folder(output, export_job(options.to), run.force);
    write_tile_files(files, folder, run, summary, gzip ? ".terrain" : "");
    folder.publish();
  };
  switch (options.to) {
    case ExportTarget::cesium:
      write_cesium(
          store, options, run, [&](const TileFiles& files) { write_folder(files, tiles.gzip); },
          summary);
      break;
    case ExportTarget::tiles_3d:
      write_folder(tiles_3d_scene(store, tiles, summary).files());
      break;
    case ExportTarget::maszyna:
      write_maszyna(store, output, tiles, run, summary);
      break;
    case ExportTarget::runtime:
      write_folder(RuntimeExport(store));
      break;
    case ExportTarget::obj:
      write_obj(store, output, tiles.level, run, summary);
      break;
    case ExportTarget::gltf:
      write_gltf(store, output, tiles.level, run, summary);
      break;
    case ExportTarget::landxml:
      write_landxml(store, output, tiles, run, summary);
      break;
    case ExportTarget::dxf:
      write_dxf(store, output, tiles, run, summary);
      break;
    default:
      write_terrain_rgb(store, output, tiles, run, summary);
  }
  return summary;
}

}  // namespace talus
