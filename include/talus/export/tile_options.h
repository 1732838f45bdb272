#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "talus/core/box.h"
#include "talus/core/option_fields.h"
#include "talus/formats/drawing_unit.h"
#include "talus/formats/image_format.h"
#include "talus/formats/rgb_encoding.h"

namespace talus {

/// For the CesiumJS page of a server or a site.
struct PageOptions {
  /// Pictures, or an XYZ address with {z}, {x} and {y}, or a WMS address with LAYERS. Without an
  /// address, the page asks no other server for anything. Engine exports take pictures too, and
  /// there "none" leaves out the archive's own imagery.
  std::string imagery;
  /// A credit, shown as plain text.
  std::string attribution;
};
void add_fields(OptionTable& table, PageOptions& options);

/// Each option is for the targets that it names.
struct TileExportOptions {
  /// obj, gltf, landxml, dxf: the level of mesh tiles, the finest by default.
  /// terrain_rgb: the deepest zoom, by default the first whose pixels are as fine as the terrain.
  std::optional<int> level;

  /// cesium: gzips the terrain tiles. Their server must then send Content-Encoding: gzip.
  bool gzip = false;
  /// cesium: adds the page and CesiumJS. A local terrain is then written as 3D Tiles.
  /// terrain_rgb: adds a page and MapLibre.
  bool site = false;
  /// cesium with `site`. The attribution is for terrain_rgb too.
  PageOptions page;

  /// tiles_3d, and a site of a local terrain: as SourceOptions::geoid.
  /// landxml and dxf of a globe terrain: what the file's heights are above, EGM96 by default.
  std::string geoid;
  /// tiles_3d: plain glTF, for clients without meshopt.
  bool uncompressed = false;

  /// terrain_rgb: how colours hold heights.
  RgbEncoding rgb_encoding = RgbEncoding::mapbox;
  /// terrain_rgb: a tile's side, 256 or 512.
  int tile_pixels = 512;
  /// terrain_rgb, as a folder: the address that it will have, for its TileJSON.
  std::string base_url;

  /// landxml, dxf: the area to keep, in the terrain's coordinates.
  std::optional<Box2> bounds;

  /// terrain_rgb: PNG, or lossless WebP with heights rounded to suit each zoom.
  ImageFormat image_format = ImageFormat::png;

  /// cesium: gives every level all the tiles over the data, as QGIS needs. Those that the terrain
  /// lacks are cut from coarser ones.
  bool full_levels = false;
  /// dxf: the unit of its coordinates.
  DrawingUnit dxf_unit = DrawingUnit::metre;

  /// maszyna: the point of the terrain that becomes the scenery's zero. By default that is 0,0 if
  /// the terrain then lies within the simulator's world, and else a point near its middle.
  std::optional<glm::dvec2> origin;
};

}  // namespace talus
