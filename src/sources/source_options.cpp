#include "talus/sources/source_options.h"

#include "core/option_table.h"
#include "sources/raster/fill_limit.h"

namespace talus {
namespace {

void add_heightmap_fields(OptionTable& table, HeightmapOptions& options) {
  table.section("Heightmap options", "ground");
  table.add("pixel-size", options.pixel_size, "METRES",
            "The spacing of a raster with no georeferencing", {.range = length_range});
  table.add("black-white", options.black_white, "LOW,HIGH",
            "The heights of black and white in a heightmap");
  table.add("raw-size", options.raw_size, "WxH",
            "The columns and rows of a RAW file that is not square", {.range = {{2, 1e9}}});
  table.choice<RawType>("raw-type", options.raw_type,
                        {{"u8", RawType::u8},
                         {"u16", RawType::u16},
                         {"u16be", RawType::u16_big_endian},
                         {"i16", RawType::i16},
                         {"f32", RawType::f32}},
                        "The samples of a RAW file");
  table.choice<FirstRow>("first-row", options.first_row,
                         {{"north", FirstRow::north}, {"south", FirstRow::south}},
                         "Where the rows of a heightmap or of z/x/y tiles start; Unity's and TMS's "
                         "start in the south");
  table.choice<RgbEncoding>("rgb-encoding", options.rgb_encoding,
                            {{"mapbox", RgbEncoding::mapbox},
                             {"terrarium", RgbEncoding::terrarium},
                             {"gsi", RgbEncoding::gsi}},
                            "Read colour images as heights");
}

void add_mesh_fields(OptionTable& table, MeshOptions& options) {
  table.section("Mesh options", "ground");
  table.choice<UpAxis>("up", options.up, {{"y", UpAxis::y}, {"z", UpAxis::z}},
                       "The up axis (default: the format's own)");
  table.choice<AxisOrder>(
      "axis-order", options.axis_order,
      {{"east-north", AxisOrder::east_north}, {"north-east", AxisOrder::north_east}},
      "The order of CityGML's coordinates (default: the one that fits the CRS)");
  table.add("mesh-unit", options.unit, "METRES",
            "The length of one unit (default: as declared, or 1)", {.range = {{1e-9, 1e6}}});
  table.add("include", options.include, "NAME",
            "Take only this material, layer or object; * matches any text");
  table.add("exclude", options.exclude, "NAME", "Leave out this material, layer or object");
  table.add("placed", options.placed, "", "Take MaSzyna triangles inside origin, rotate or scale");
  table.add("keep-strays", options.keep_strays, "",
            "Keep lone vertices kilometres from their neighbours", {.also_in = "repair"});
  table.add("weld", options.weld, "METRES", "Join vertices and close gaps this near",
            {.range = {{0, 10}}, .also_in = "repair"});
  table.add("snap-origins", options.snap_origins, "METRES",
            "Move each file's origin to a grid of this size",
            {.range = distance_range, .also_in = "repair"});
  table.add("mesh-offsets", options.offsets, "FILE.csv", "Move files by a table of file, x, y, z",
            {.also_in = "repair"});
}

void add_cloud_fields(OptionTable& table, CloudOptions& options) {
  table.section("Point cloud options", "ground");
  table.choice<CloudSurface>("cloud-surface", options.surface,
                             {{"ground", CloudSurface::ground}, {"top", CloudSurface::top}},
                             "Take the bare earth, or the highest points");
  table.add("classes", options.classes, "CLASS,...",
            "The LAS classes to take, by number or name (default: ground and water)");
  table.add("widest-gap", options.widest_gap, "METRES", "The widest gap in the data to bridge",
            {.range = {{0, 2000}}, .also_in = "repair"});
}

void add_survey_fields(OptionTable& table, SurveyOptions& options) {
  table.section("Survey options", "ground");
  table.add("columns", options.columns, "LETTERS",
            "The order of a table's columns, as in PNEZD or XYZ");
  table.add("height-field", options.height_field, "NAME",
            "The attribute with the heights of points and contours");
  table.choice<SurveyLines>("lines-are", options.lines,
                            {{"breaklines", SurveyLines::breaklines},
                             {"contours", SurveyLines::contours},
                             {"boundary", SurveyLines::boundary},
                             {"holes", SurveyLines::holes}},
                            "What lines and polygons stand for (default: as the file says)");
  table.add("retriangulate", options.retriangulate, "",
            "Build the surface from points and lines, even where there are faces");
}

}  // namespace

void add_fields(OptionTable& table, SourceOptions& options) {
  table.section("Source options", "ground");
  table.add("for", options.for_sources, "SOURCE KEY=VALUE",
            "Give a source option, or max-error, to these sources alone; may be repeated",
            {.tiles = Tiles::through_plan, .in_recipes = false});
  table.add("source-crs", options.crs, "CRS", "The CRS of sources that declare none",
            {.means = Meaning::crs, .recipe_key = "crs"});
  table.add("encoding", options.encoding, "NAME",
            "The encoding of text in the sources (default: as declared, or else UTF-8)");
  table.add("nodata", options.nodata, "VALUE", "A stored value that means no height",
            {.range = std::nullopt});
  table.add("z-scale", options.z_scale, "F", "Multiply heights by this");
  table.add("z-offset", options.z_offset, "METRES", "Add this to heights, after --z-scale");
  table.add("geoid", options.geoid, "egm96|FILE|none",
            "What heights are above (default: as declared, or else egm96)",
            {.means = Meaning::geoid, .tiles = Tiles::through_plan});
  table.add("bounds", options.bounds, "W,S,E,N", "The area to keep, in the output's coordinates",
            {.tiles = Tiles::through_plan, .also_in = "area"});
  table.add("around", options.around, "LON,LAT",
            "The centre of a square area to keep, in place of --bounds",
            {.tiles = Tiles::through_plan, .also_in = "area"});
  table.add("size", options.size, "METRES", "The side of that square",
            {.range = length_range, .tiles = Tiles::through_plan, .also_in = "area"});
  table.choice<Priority>("priority", options.priority,
                         {{"finest", Priority::finest}, {"order", Priority::order}},
                         "Which of overlapping sources counts");
  table.add("blend", options.blend, "METRES", "Fade a raster into the one beneath over this width",
            {.range = distance_range});
  table.add("fill-distance", options.fill_distance, "PIXELS",
            "How far voids are filled (default: 256, and farther on the globe)",
            {.range = {{0, farthest_fill}}, .also_in = "repair"});
  table.add("outside-height", options.outside_height, "METRES",
            "The height that the ground eases to beyond the fill distance",
            {.range = height_limits, .also_in = "repair"});
  add_heightmap_fields(table, options.heightmap);
  add_mesh_fields(table, options.mesh);
  add_cloud_fields(table, options.cloud);
  add_survey_fields(table, options.survey);
}

}  // namespace talus
