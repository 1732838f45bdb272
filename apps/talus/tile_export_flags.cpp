#include "export_flags.h"
#include "page_flags.h"

namespace talus::cli {

void add_tile_export_flags(Command& command, TileExportOptions& options) {
  command.group("For cesium and 3dtiles");
  command.flag("--gzip", "cesium: gzip the tiles; their server must say so", options.gzip);
  command.flag("--site", "cesium: add a page and CesiumJS, ready to publish", options.site);
  add_page_flags(command, options.page, options.geoid);
  command.flag("--uncompressed", "3dtiles: plain glTF, without meshopt", options.uncompressed);

  command.group("For obj, gltf and terrain-rgb");
  command.option("--level", "L", "The level of tiles, or the deepest zoom (default: the finest)",
                 options.level);
  command.choice<RgbEncoding>(
      "--rgb-encoding", "terrain-rgb: how colours hold heights (default: mapbox)",
      {{"mapbox", RgbEncoding::mapbox}, {"terrarium", RgbEncoding::terrarium}},
      options.rgb_encoding);
  command.choice<int>("--tile-pixels", "terrain-rgb: a tile's side (default: 512)",
                      {{"256", 256}, {"512", 512}}, options.tile_pixels);
  command.option("--base-url", "URL", "terrain-rgb: the address that the folder will have",
                 options.base_url);
}

}  // namespace talus::cli
