#include "talus/export/export_options.h"

#include "core/option_table.h"
#include "export/targets.h"

namespace talus {
namespace {

// Beside the names that --to takes, "site" stands for the target cesium with --site.
void add_tile_fields(OptionTable& table, TileExportOptions& options) {
  table.section("For cesium and 3dtiles", "export");
  table.add("gzip", options.gzip, "", "cesium: gzip the tiles; their server must say so",
            {.targets = "cesium"});
  table.add("full-levels", options.full_levels, "",
            "cesium: leave no gaps in any level, as QGIS needs", {.targets = "cesium"});
  table.add("site", options.site, "", "cesium, terrain-rgb: add a page, ready to publish",
            {.targets = "cesium terrain-rgb"});
  add_fields(table, options.page);
  table.add("geoid", options.geoid, "egm96|FILE|none",
            "What heights are above: a local terrain's, or those of a globe in landxml and dxf",
            {.means = Meaning::geoid, .targets = "3dtiles site landxml dxf"});
  table.add("uncompressed", options.uncompressed, "", "3dtiles: plain glTF, without meshopt",
            {.targets = "3dtiles site"});
  table.section("For obj, gltf, landxml, dxf and terrain-rgb", "export");
  table.add("level", options.level, "L",
            "The level of tiles, or the deepest zoom (default: the finest)",
            {.range = {{0, 1e9}}, .targets = "obj gltf landxml dxf terrain-rgb"});
  table.add("bounds", options.bounds, "W,S,E,N",
            "landxml, dxf: the area to keep, in degrees on the globe and else in metres",
            {.targets = "landxml dxf"});
  table.choice<DrawingUnit>("dxf-unit", options.dxf_unit,
                            {{"m", DrawingUnit::metre},
                             {"ft", DrawingUnit::foot},
                             {"us-ft", DrawingUnit::us_survey_foot}},
                            "dxf: metres, feet or US survey feet", {.targets = "dxf"});
  table.choice<RgbEncoding>(
      "rgb-encoding", options.rgb_encoding,
      {{"mapbox", RgbEncoding::mapbox}, {"terrarium", RgbEncoding::terrarium}},
      "terrain-rgb: how colours hold heights", {.targets = "terrain-rgb"});
  table.choice<ImageFormat>("image-format", options.image_format,
                            {{"png", ImageFormat::png}, {"webp", ImageFormat::webp}},
                            "terrain-rgb: WebP is smaller, and rounds heights to suit each zoom",
                            {.targets = "terrain-rgb"});
  table.choice<int>("tile-pixels", options.tile_pixels, {{"256", 256}, {"512", 512}},
                    "terrain-rgb: a tile's side", {.targets = "terrain-rgb"});
  table.add("base-url", options.base_url, "URL",
            "terrain-rgb: the address that the folder will have", {.targets = "terrain-rgb"});
  table.section("For maszyna", "export");
  table.add(
      "origin", options.origin, "X,Y",
      "The point that becomes the scenery's zero (default: 0,0, or the middle if that is too far)",
      {.targets = "maszyna"});
}

void add_engine_fields(OptionTable& table, EngineExportOptions& options) {
  constexpr std::string_view engines = "unreal unity godot";
  table.section("Options for unreal, unity, godot and geotiff", "export");
  table.add("spacing", options.spacing, "METRES", "Resample to this distance between samples",
            {.range = length_range, .targets = "unreal unity godot geotiff"});
  table.add("whole-ground", options.whole_ground, "",
            "geotiff: keep the ground that was invented where no source has any",
            {.targets = "geotiff"});
  table.add("tile-size", options.tile_size, "SAMPLES",
            "Split into tiles of this side, as in 1009 or 1025",
            {.range = {{2, 65536}}, .targets = engines});
  table.add("height-range", options.height_range, "LOW,HIGH", "The heights that 16-bit files span",
            {.rising = true, .targets = engines});
  table.choice<HeightFormat>("height-format", options.height_format,
                             {{"png", HeightFormat::png}, {"r16", HeightFormat::r16}},
                             "unreal: the height files", {.targets = "unreal"});
  table.choice<TileEdges>("edges", options.edges,
                          {{"shared", TileEdges::shared}, {"separate", TileEdges::separate}},
                          "unreal: whether tiles repeat their edge", {.targets = "unreal"});
  table.choice<GodotPlugin>("plugin", options.plugin,
                            {{"both", GodotPlugin::both},
                             {"terrain3d", GodotPlugin::terrain3d},
                             {"hterrain", GodotPlugin::hterrain}},
                            "godot: whose files to write", {.targets = "godot"});
  table.add("max-layers", options.max_layers, "N",
            "How many layers your material draws (default: 16; unity: 8)",
            {.range = {{1, 1e9}}, .targets = engines});
  table.choice<int>(
      "colour-scale", options.colour_scale, {{"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}, {"16", 16}},
      "unreal, unity: the colour maps' pixels along a quad", {.targets = "unreal unity"});
  table.add("features", options.features, "FILE",
            "Draped roads, water or points to include, also on a site; may be repeated",
            {.means = Meaning::path, .targets = "unreal unity godot site"});
  table.add("encoding", options.encoding, "NAME",
            "The encoding of the features' text (default: as declared, or else UTF-8)",
            {.targets = "unreal unity godot site"});
}

}  // namespace

void add_fields(OptionTable& table, ExportOptions& options) {
  table.section("Options", "export");
  table.choice<ExportTarget>("to", options.to, export_targets(),
                             "What to write (default: what the output's extension says)");
  add_tile_fields(table, options.tiles);
  add_engine_fields(table, options.engine);
}

}  // namespace talus
