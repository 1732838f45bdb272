#include "archive/staleness.h"
#include "core/fail.h"
#include "export/cad/cad_exports.h"
#include "export/cesium/cesium_files.h"
#include "export/meshes/mesh_exports.h"
#include "export/targets.h"
#include "export/terrain_rgb/rgb_tiles.h"

namespace talus {
namespace {

std::unique_ptr<const TileFiles> cesium_files(const std::shared_ptr<const TileStore>& store,
                                              const TileExportOptions& options, Summary& summary) {
  if (!options.site && store->table().frame != Frame::globe) return terrain_files(store);
  auto files = std::make_unique<JoinedFiles>();
  const Scene scene = add_cesium_layers(*files, store, options, summary);
  if (scene.ground == Scene::Ground::none && !scene.has_polygons) return terrain_files(store);
  if (options.site && !add_page(*files, scene, options.page)) fail("--site: {}", missing_cesium);
  if (options.gzip && scene.ground == Scene::Ground::terrain) {
    summary.note("the .terrain files are gzipped: their server must send Content-Encoding: gzip");
  }
  return files;
}

std::unique_ptr<const TileFiles> tiles_3d_files(const std::shared_ptr<const TileStore>& store,
                                                const TileExportOptions& options,
                                                Summary& summary) {
  auto files = std::make_unique<JoinedFiles>();
  files->add("", tileset_files(store, options, summary));
  const TerrainTable& table = store->table();
  if (table.frame == Frame::globe || !table.crs.empty()) {
    add_polygons(*files, store, options.geoid, summary);
  } else if (table.layers.contains(Layer::polygons)) {
    summary.note(
        "the polygons are left out, since they need a place on the globe; --to cesium --site shows "
        "them");
  }
  return files;
}

}  // namespace

void export_3d_tiles(const std::filesystem::path& terrain, StagedFolder& folder,
                     const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  write_tile_files(*tiles_3d_files(TileStore::open(terrain), options, summary), folder, run,
                   summary);
  folder.publish();
}

Summary export_tiles(const std::filesystem::path& terrain, const std::filesystem::path& output,
                     const ExportOptions& options, const RunOptions& run) {
  const std::shared_ptr<const TileStore> store = TileStore::open(terrain);
  if (std::error_code ignored; std::filesystem::equivalent(terrain, output, ignored)) {
    fail("{}: is the terrain being exported. Choose another output with -o.", output.string());
  }
  const TileExportOptions& tiles = options.tiles;
  Summary summary;
  summary.set("output", output.string());
  const bool has_polygons =
      options.to == ExportTarget::cesium || options.to == ExportTarget::tiles_3d;
  require_current_layers(*store, has_polygons ? LayerSet{Layer::polygons} : LayerSet(), run.force,
                         summary);

  const auto write_folder = [&](const TileFiles& files, bool gzip = false) {
    StagedFolder folder(output, export_job(options.to), run.force);
    write_tile_files(files, folder, run, summary, gzip ? ".terrain" : "");
    folder.publish();
  };
  switch (options.to) {
    case ExportTarget::cesium:
      write_folder(*cesium_files(store, tiles, summary), tiles.gzip);
      break;
    case ExportTarget::tiles_3d:
      write_folder(*tiles_3d_files(store, tiles, summary));
      break;
    case ExportTarget::maszyna:
      write_folder(*maszyna_files(store, summary));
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
