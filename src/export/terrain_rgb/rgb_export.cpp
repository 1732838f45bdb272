#include <algorithm>

#include "core/credentials.h"
#include "core/fail.h"
#include "core/progress.h"
#include "core/text.h"
#include "export/pages/pages.h"
#include "export/targets.h"
#include "export/terrain_rgb/coarser_zoom.h"
#include "export/terrain_rgb/rgb_tiles.h"
#include "formats/terrain_rgb.h"
#include "schedule/parallel.h"
#include "store/tile_store.h"
#include "webmap/mercator.h"
#include "webmap/tile_writer.h"

namespace talus {
namespace {

constexpr uint64_t memory_for_a_tile = 64 << 20;

/// The native zoom, unless that has far more pixels than averages of the deepest one need.
int zoom_to_sample(const GroundOnMap& map, int max_zoom) {
  constexpr double affordable_samples = 1 << 27;
  return std::min(map.native_zoom(),
                  std::max(max_zoom + 4, map.deepest_zoom_within(affordable_samples)));
}

/// Writes every zoom, from the deepest up. Each is averaged from the one below it.
class ZoomWriter {
 public:
  ZoomWriter(const GroundOnMap& map, WebTileset& tileset, WebTileWriter& writer,
             const RunOptions& run)
      : map_(map), tileset_(tileset), writer_(writer), run_(run), rim_(map, 0) {}

  void write(const std::filesystem::path& output) {
    EncodedHeights& heights = *tileset_.heights;
    heights.sampled_zoom = zoom_to_sample(map_, tileset_.max_zoom);
    heights.checksums.resize(tileset_.max_zoom + 1);
    // Work is shared out by the tile, so it starts where there are enough of them.
    int first = tileset_.max_zoom;
    while (first < heights.sampled_zoom && range(first).count() < 64) ++first;
    double tiles = 0;
    for (int zoom = 0; zoom <= first; ++zoom) tiles += static_cast<double>(range(zoom).count());
    Progress progress(run_, "Writing", tiles);

    std::unique_ptr<CoarserZoom> averages;
    const PixelSource source = [&](const PixelRect& rect) {
      return averages ? averages->read(rect) : map_.read(rect, {heights.sampled_zoom});
    };
    for (int zoom = first; zoom >= 0; --zoom) {
      std::unique_ptr<CoarserZoom> coarser;
      if (zoom > 0 && zoom <= heights.sampled_zoom) {
        coarser = std::make_unique<CoarserZoom>(writer_.scratch(fmt::format("zoom-{}", zoom)),
                                                output.string(), tileset_.tile_pixels);
      }
      const mercator::TileRange keys = range(zoom);
      const auto make = [&](size_t i) {
        const TileKey key = keys.at(i);
        const PixelRect rect = tile_rect(key, tileset_.tile_pixels);
        const PixelHeights pixels = source(rect);
        if (coarser) coarser->add(key, pixels);
        if (zoom <= tileset_.max_zoom) add(key, rim_.filled(rect, pixels, source));
        progress.advance();
      };
      parallel_for(keys.count(), run_, make, memory_for_a_tile);
      averages = std::move(coarser);
    }
  }

 private:
  [[nodiscard]] mercator::TileRange range(int zoom) const {
    return mercator::tiles_over(tileset_.bounds, zoom);
  }

  void add(TileKey key, const Grid<float>& heights) {
    const Picture picture = height_picture(heights, tileset_, key.level);
    writer_.add(key, encode_height_picture(picture, tileset_));
    const ZoomChecksum checksum = ZoomChecksum::of_tile(key, picture);
    const std::scoped_lock lock(mutex_);
    tileset_.heights->checksums[key.level] += checksum;
  }

  const GroundOnMap& map_;
  WebTileset& tileset_;
  WebTileWriter& writer_;
  const RunOptions& run_;
  Rim rim_;
  std::mutex mutex_;
};

void describe_rgb(const WebTileset& tileset, const TerrainTable& table, Summary& summary) {
  const RgbEncoding encoding = tileset.heights->encoding;
  summary.set("encoding", std::string(tileset.heights->encoding_name()));
  summary.set("image_format", std::string(image_format_name(tileset.format)));
  summary.set("tile_pixels", tileset.tile_pixels);
  summary.set("max_zoom", tileset.max_zoom);
  summary.set("height_step_m", tileset.height_step(tileset.max_zoom));
  summary.note(
      "Terrain-RGB has no voids, so the ground is carried on into holes and past its edge");
  if (table.lowest < rgb_lowest(encoding) ||
      table.highest > decode_rgb_height({255, 255, 255}, encoding)) {
    summary.warn(
        "some heights are beyond what the encoding holds, and were clamped; try the other "
        "--rgb-encoding");
  }
  if (table.frame == Frame::local &&
      lower_case(table.vertical_datum).find("ellipsoid") != std::string::npos) {
    summary.note("the heights are above the ellipsoid, where web maps usually have sea level");
  }
}

/// What MapLibre needs to be told, beyond the output's address.
void note_source(const WebTileset& tileset, const std::filesystem::path& output,
                 const TileExportOptions& options, Summary& summary) {
  const TileContainer container = container_named(output);
  if (container == TileContainer::pmtiles) {
    summary.note(fmt::format(
        R"(MapLibre ignores the archive's own settings: give its source "encoding": "{}" and "tileSize": {})",
        tileset.heights->encoding_name(), tileset.tile_pixels));
  } else if (container == TileContainer::folder && options.base_url.empty()) {
    summary.note(fmt::format(
        "MapLibre reads a relative address from the page, so a page of your own outside this "
        "folder "
        R"(needs --base-url, or the source "url": "{0}/tiles.json", "tiles": ["{0}/{{z}}/{{x}}/{{y}}{1}"])",
        resolved_path(output).filename().string(), image_extension(tileset.format)));
  }
}

}  // namespace

void write_terrain_rgb(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                       const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  require_no_login("--base-url", options.base_url);
  if (options.site && container_named(output) != TileContainer::folder) {
    fail("{}: a site is a folder. Choose a name without this extension, or leave out --site.",
         output.string());
  }
  const std::filesystem::path terrain = store->path();
  const GroundOnMap map(std::move(store), options.tile_pixels,
                        run.memory > 0 ? run.memory / 4 : TerrainOptions().cache_bytes);
  WebTileset tileset = rgb_tileset(map, options);
  if (const uint64_t count = mercator::tiles_over(tileset.bounds, tileset.max_zoom).count();
      count > most_tiles_in_a_zoom) {
    fail("{}: zoom {} would have {} tiles, and the limit is {}. Choose a lower --level.",
         terrain.string(), tileset.max_zoom, count, most_tiles_in_a_zoom);
  }
  tileset.heights->frame = map.ground().table().frame;
  tileset.heights->error = map.ground().error();
  describe_rgb(tileset, map.ground().table(), summary);

  JoinedFiles page;
  if (options.site && !add_maplibre_page(page, terrain.stem().string()))
    fail("--site: {}", missing_maplibre);
  WebTileWriter writer(output, tileset.format, export_job(ExportTarget::terrain_rgb), run);
  if (options.site) write_tile_files(page, *writer.folder(), run, summary);
  ZoomWriter(map, tileset, writer, run).write(output);
  writer.publish(tileset, summary, options.base_url);
  note_source(tileset, output, options, summary);
}

}  // namespace talus
