#include "recipe/steps/options.h"

#include "core/with_origin.h"
#include "export/cesium/cesium_files.h"
#include "export/engines/engine_limits.h"
#include "export/targets.h"
#include "inputs/crs/crs.h"

namespace talus::recipes {
namespace {

constexpr Limits lengths{1e-6, 1e8};
constexpr Limits distances{0, 1e8};

void read_checked_crs(TableReader& reader, std::string& crs) {
  const Setting* setting = reader.take("crs");
  if (setting == nullptr) return;
  crs = setting->text();
  with_origin(setting->origin, [&] { return describe_crs(crs); });
}

void read_geoid_choice(TableReader& reader, std::string& geoid) {
  const Setting* setting = reader.take("geoid");
  if (setting == nullptr) return;
  geoid = setting->text() == "egm96" || setting->text() == "none" ? setting->text()
                                                                  : setting->path().string();
}

void read_heightmap_options(TableReader& reader, HeightmapOptions& options) {
  reader.read("pixel_size", options.pixel_size, lengths);
  if (const Setting* ends = reader.take("black_white")) {
    options.black_white = glm::dvec2(ends->numbers(2)[0], ends->numbers(2)[1]);
  }
  if (const Setting* size = reader.take("raw_size")) {
    const std::vector<double> sides = size->numbers(2, {1, 1e9});
    options.raw_size = glm::ivec2(sides[0], sides[1]);
  }
  reader.choose<RawType>("raw_type", {"u8", "u16", "u16be", "i16", "f32"}, options.raw_type);
  reader.choose<FirstRow>("first_row", {"north", "south"}, options.first_row);
  reader.choose<RgbEncoding>("rgb_encoding", {"mapbox", "terrarium"}, options.rgb_encoding);
}

void read_engine_options(TableReader& reader, ExportTarget to, EngineExportOptions& options) {
  reader.read("spacing", options.spacing, lengths);
  if (!is_engine(to)) return;
  reader.read("tile_size", options.tile_size, {2, 65536});
  reader.read("height_range", options.height_range);
  reader.read("max_layers", options.max_layers, {1, max_splat_layers});
  if (to == ExportTarget::unreal) {
    reader.choose<HeightFormat>("height_format", {"png", "r16"}, options.height_format);
    reader.choose<TileEdges>("edges", {"shared", "separate"}, options.edges);
  }
  if (to == ExportTarget::godot)
    reader.choose<GodotPlugin>("plugin", {"both", "terrain3d", "hterrain"}, options.plugin);
  if (const Setting* size = reader.table().find("tile_size"))
    check_tile_size(to, options, size->origin);
}

void read_tile_options(TableReader& reader, ExportTarget to, TileExportOptions& options) {
  using enum ExportTarget;
  if (to == obj || to == gltf || to == terrain_rgb) reader.read("level", options.level, {0, 28});
  if (to == cesium || to == tiles_3d) read_geoid_choice(reader, options.geoid);
  if (to == cesium || to == terrain_rgb) reader.read("attribution", options.page.attribution);
  if (to == tiles_3d) reader.read("uncompressed", options.uncompressed);
  if (to == cesium) {
    reader.read("gzip", options.gzip);
    reader.read("site", options.site);
    if (const Setting* imagery = reader.take("imagery")) {
      options.page.imagery = imagery->text();
      with_origin(imagery->origin, [&] { check_imagery(options.page.imagery); });
    }
  }
  if (to == terrain_rgb) {
    reader.choose<RgbEncoding>("rgb_encoding", {"mapbox", "terrarium"}, options.rgb_encoding);
    reader.read("tile_pixels", options.tile_pixels, {256, 512});
    if (options.tile_pixels % 256 != 0)
      reader.table().find("tile_pixels")->refuse("tile_pixels must be 256 or 512");
    reader.read("base_url", options.base_url);
  }
}

}  // namespace

void read_ground_options(TableReader& reader, SourceOptions& options) {
  read_checked_crs(reader, options.crs);
  reader.read("nodata", options.nodata, {-1e308, 1e308});
  reader.read("z_scale", options.z_scale);
  reader.read("z_offset", options.z_offset);
  read_geoid_choice(reader, options.geoid);
  reader.choose<Priority>("priority", {"finest", "order"}, options.priority);
  reader.read("blend", options.blend, distances);
  read_heightmap_options(reader, options.heightmap);
  reader.choose<UpAxis>("up", {"y", "z"}, options.mesh.up);
  reader.read("mesh_unit", options.mesh.unit, lengths);
  reader.read("include", options.mesh.include);
  reader.read("exclude", options.mesh.exclude);
  reader.read("placed", options.mesh.placed);
}

void read_area_options(const Setting& table, SourceOptions& options) {
  TableReader reader(table);
  if (const Setting* bounds = reader.take("bounds")) {
    const std::vector<double> edges = bounds->numbers(4);
    if (edges[1] >= edges[3] || edges[0] == edges[2])
      bounds->refuse("bounds are [west, south, east, north]");
    options.bounds = Box2{{edges[0], edges[1]}, {edges[2], edges[3]}};
  }
  if (const Setting* around = reader.take("around")) {
    const std::vector<double> centre = around->numbers(2, {-360, 360});
    if (std::abs(centre[1]) > 90) around->refuse("around is [longitude, latitude]");
    options.around = glm::dvec2(centre[0], centre[1]);
  }
  reader.read("size", options.size, lengths);
  reader.finish();
  if (options.bounds.has_value() == options.around.has_value() ||
      options.around.has_value() != (options.size > 0)) {
    table.refuse(R"(an area is either "bounds", or "around" with "size")");
  }
}

void read_repair_options(const Setting& table, SourceOptions& options) {
  TableReader reader(table);
  reader.read("fill_distance", options.fill_distance, {0, 1e6});
  reader.read("outside_height", options.outside_height);
  reader.read("weld", options.mesh.weld, distances);
  reader.read("snap_origins", options.mesh.snap_origins, distances);
  reader.read("mesh_offsets", options.mesh.offsets);
  reader.read("keep_strays", options.mesh.keep_strays);
  reader.finish();
}

void read_bake_options(const Setting& table, BakeOptions& options) {
  TableReader reader(table);
  reader.read("spacing", options.spacing, lengths);
  read_checked_crs(reader, options.crs);
  reader.read("height_step", options.height_step, lengths);
  reader.read("keep_holes", options.keep_holes);
  reader.finish();
}

void read_cook_options(TableReader& reader, DataNames& data, CookOptions& options) {
  reader.read("max_error", options.max_error, distances);
  reader.choose<Frame>("frame", {"globe", "local"}, options.frame);
  read_checked_crs(reader, options.crs);
  reader.read("gzip", options.gzip);
  if (const Setting* water = reader.take("water")) options.water = data.locate(*water);
  reader.read("sea_level", options.sea_level);
}

ShapeRule read_shape_rule(const Setting& table, DataNames& data) {
  using Take = FeatureChoice::Take;
  TableReader reader(table);
  ShapeRule rule;
  rule.origin = table.origin;
  const Setting* lines = reader.take("lines");
  const Setting* areas = reader.take("areas");
  reader.read("bank", rule.bank, {0, 1000});
  reader.read("offset", rule.offset, {-1000, 1000});
  if (lines != nullptr) {
    rule.features = data.features(*lines, Take::lines);
    reader.read("smooth", rule.smooth, {0, 1e5});
    reader.read("downhill", rule.downhill);
  }
  if (areas != nullptr) {
    rule.features = data.features(*areas, Take::areas);
    const Setting* level = reader.take("level");
    if (level != nullptr && level->type == Setting::Type::number) {
      rule.height = level->number();
    } else {
      reader.choose<ShapeRule::Level>("level", {"median", "lowest", "highest"}, rule.level);
    }
    reader.read("max_relief", rule.max_relief, distances);
  }
  reader.finish();
  if ((lines == nullptr) == (areas == nullptr))
    table.refuse(R"(a shape rule needs either "lines" or "areas")");
  // Features are read as far beyond the terrain as their edge reaches.
  rule.features.fade = rule.bank;
  return rule;
}

void read_drape_options(TableReader& reader, DrapeOptions& options) {
  reader.read("tolerance", options.tolerance, distances);
  reader.read("lift", options.lift);
  reader.read("span", options.span);
  reader.read("outlines", options.outlines);
}

void read_polygon_options(TableReader& reader, PolygonOptions& options) {
  reader.choose<PolygonLayout>("layout", {"cesium", "draft"}, options.layout);
  if (reader.take("properties") != nullptr) reader.read("properties", options.properties.emplace());
  reader.read("precision", options.precision, lengths);
  reader.read("max_level", options.max_level, {0, 28});
  reader.read("shown_levels", options.shown_levels);
}

ExportTarget read_export_target(const Setting& table) {
  const Setting* to = table.find("to");
  if (to == nullptr) table.refuse(R"(an export needs a target, as in to = "unreal")");
  return static_cast<ExportTarget>(
      to->choice("target", {"cesium", "3dtiles", "gltf", "obj", "maszyna", "terrain-rgb", "unreal",
                            "unity", "godot", "geotiff"}));
}

void read_export_options(TableReader& reader, ExportOptions& options) {
  reader.take("to");
  options.to = read_export_target(reader.table());
  if (is_engine(options.to) || options.to == ExportTarget::geotiff) {
    read_engine_options(reader, options.to, options.engine);
  } else {
    read_tile_options(reader, options.to, options.tiles);
  }
}

}  // namespace talus::recipes
