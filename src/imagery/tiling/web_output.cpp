#include "imagery/tiling/web_output.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "archive/open_store.h"
#include "archive/workspace.h"
#include "core/cache.h"
#include "core/credentials.h"
#include "core/hash.h"
#include "core/output_name.h"
#include "core/progress.h"
#include "imagery/tiling/tile_encoding.h"
#include "schedule/parallel.h"
#include "talus/runtime/imagery.h"
#include "webmap/tile_writer.h"

namespace talus::imaging {
namespace {

/// Farther out than this, JPEG tiles would be white sheets with a speck of picture.
int first_filled_zoom(const Imagery& layer) {
  const ImageryGrid grid = ImageryGrid::web_mercator();
  const glm::dvec2 sides =
      glm::abs(grid.to_map(layer.extent().high) - grid.to_map(layer.extent().low));
  return static_cast<int>(std::clamp<double>(std::floor(-std::log2(std::max(sides.x, sides.y))), 0,
                                             layer.finest_level()));
}

}  // namespace

void require_imagery_name(const std::filesystem::path& output) {
  require_fitting_name(output, {NameKind::archive, NameKind::web_tiles},
                       "imagery goes into a folder, or a .talus, .pmtiles or .mbtiles file");
}

void make_web_tiles(const std::filesystem::path& output, ImageFormat format,
                    const std::string& base_url, const LayerMaker& make, const RunOptions& run,
                    Summary& summary) {
  require_no_login("--base-url", base_url);
  WebTileWriter writer(output, format, "imagery", run);
  const cache::Entry entry(cache::Kind::cooks,
                           hash_text("imagery " + resolved_path(output).string()));
  const std::filesystem::path archive = entry.folder() / "imagery.talus";
  RunOptions in_cache = run;
  in_cache.force = true;
  make(archive, in_cache);

  const std::shared_ptr<const TileStore> store = open_store(archive);
  const Imagery layer = Imagery::open(store).value();
  const int quality =
      decode_imagery_details(store->table().layers.at(Layer::imagery).details).quality;
  const WebTileset tileset{.format = format,
                           .min_zoom = format == ImageFormat::jpeg ? first_filled_zoom(layer) : 0,
                           .max_zoom = layer.finest_level(),
                           .bounds = layer.extent(),
                           .attribution = layer.attribution()};
  std::atomic<int64_t> flattened = 0;
  Progress progress(run, "writing", static_cast<double>(layer.tiles().size()));
  parallel_for(layer.tiles().size(), run, [&](size_t i) {
    const TileKey key = layer.tiles()[i].key;
    progress.advance();
    if (key.level < tileset.min_zoom) return;
    Bytes file = layer.read(key).value();
    if (picture_format(file) != format) {
      file = flattened_tile(file, quality);
      ++flattened;
    }
    writer.add(with_rows_reversed(key), file);
  });
  if (flattened > 0) {
    summary.warn(fmt::format(
        "JPEG cannot be transparent, so the empty parts of {} tiles are white. WebP and PNG can.",
        flattened.load()));
  }
  summary.set("size_bytes", 0);
  writer.publish(tileset, summary, base_url);
}

}  // namespace talus::imaging
