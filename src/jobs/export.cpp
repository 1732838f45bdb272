#include "talus/jobs/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "export/targets.h"

namespace talus {
namespace {

void warn_of_idle_options(const ExportOptions& options, Summary& summary) {
  using enum ExportTarget;
  const auto check = [&](bool is_set, std::string_view flag,
                         std::initializer_list<ExportTarget> targets, bool otherwise_used = false) {
    if (is_set && !otherwise_used && std::ranges::count(targets, options.to) == 0) {
      summary.warn(fmt::format("{} has no effect on this export", flag));
    }
  };
  const TileExportOptions& tiles = options.tiles;
  const bool site = tiles.site && options.to == cesium;
  check(tiles.level.has_value(), "--level", {obj, gltf, terrain_rgb});
  check(tiles.gzip, "--gzip", {cesium});
  check(tiles.site, "--site", {cesium});
  check(!tiles.page.imagery.empty(), "--imagery without --site", {}, site);
  check(!tiles.page.attribution.empty(), "--attribution without --site", {terrain_rgb}, site);
  check(!tiles.geoid.empty(), "--geoid", {tiles_3d}, site);
  check(tiles.uncompressed, "--uncompressed", {tiles_3d}, site);
  check(tiles.rgb_encoding != RgbEncoding::mapbox, "--rgb-encoding", {terrain_rgb});
  check(tiles.tile_pixels != TileExportOptions().tile_pixels, "--tile-pixels", {terrain_rgb});
  check(!tiles.base_url.empty(), "--base-url", {terrain_rgb});

  const EngineExportOptions& engine = options.engine;
  const bool for_engine = is_engine(options.to);
  check(engine.spacing.has_value(), "--spacing", {geotiff}, for_engine);
  check(engine.tile_size != 0, "--tile-size", {}, for_engine);
  check(engine.height_range.has_value(), "--height-range", {}, for_engine);
  check(engine.max_layers != 0, "--max-layers", {}, for_engine);
  check(!engine.features.empty(), "--features", {}, for_engine);
  check(engine.height_format != HeightFormat::png, "--height-format", {unreal});
  check(engine.edges != TileEdges::shared, "--edges", {unreal});
  check(engine.plugin != GodotPlugin::both, "--plugin", {godot});
}

}  // namespace

Summary export_terrain(const std::filesystem::path& terrain, const std::filesystem::path& output,
                       const ExportOptions& options, const RunOptions& run) {
  Summary summary = is_engine(options.to) || options.to == ExportTarget::geotiff
                        ? export_for_engine(terrain, output, options, run)
                        : export_tiles(terrain, output, options, run);
  warn_of_idle_options(options, summary);
  return summary;
}

}  // namespace talus
