#include "talus/viewer/viewer_options.h"

#include "core/option_table.h"
#include "viewer/scene/camera_path.h"

namespace talus {
namespace {

void add_drawing_fields(OptionTable& table, DrawSettings& draw) {
  const OptionTable::Choices<bool> on_off{{"on", true}, {"off", false}};
  table.section("Drawing");
  table.add("sun", draw.sun, "AZIMUTH,ELEVATION", "In degrees (default: from the camera's left)",
            {.range = {{-360, 360}}});
  table.add("visibility", draw.visibility, "METRES", "How far one sees through the haze",
            {.range = {{1, 1e12}}});
  table.choice("shadows", draw.shadows, on_off, "Sun shadows and ambient occlusion");
  table.choice("vegetation", draw.vegetation, on_off, "Trees, rocks and grass");
  table.add("detail", draw.detail, "FACTOR", "The strength of detail normal maps",
            {.range = {{0, 10}}});
  table.add("lod-factor", draw.lod_factor, "FACTOR", "More is finer", {.range = {{0.1, 1e6}}});
  table.choice<Seams>("seams", draw.seams,
                      {{"morph", Seams::morph}, {"stitch", Seams::stitch}, {"open", Seams::open}},
                      "How levels meet");
  table.choice<Show>("show", draw.show,
                     {{"lit", Show::lit},
                      {"levels", Show::levels},
                      {"albedo", Show::albedo},
                      {"normals", Show::normals},
                      {"mask", Show::mask}},
                     "What the picture shows");
  table.add("wireframe", draw.wireframe, "", "Draws the triangles' edges");
}

}  // namespace

void add_fields(OptionTable& table, ViewerOptions& options) {
  table.section("Camera");
  table.add("fov", options.draw.fov, "DEGREES", "The vertical field of view",
            {.range = {{1, 150}}});
  table.add("size", options.size, "WxH", "The picture's pixels",
            {.range = {{1, max_picture_side}}});
  table.section("Scene");
  table.add("water-level", options.water_level, "HEIGHT", "Adds open water at this height");
  table.add("wave-height", options.wave_height, "METRES", "The height of its waves",
            {.range = {{0, 20}}});
  table.add("colour-by", options.colour_by, "PROPERTY", "Colours polygons by this property");
  table.add("imagery", options.imagery, "PICTURE|none",
            "Lays a photo on the ground, or hides the archive's own", {.means = Meaning::source});
  table.add("blend-map", options.blend_map, "IMAGE",
            "Paints a heightfield: red foliage, green grass, blue sand, black rock");
  table.add("edits", options.edits, "FILE",
            "Loads saved edits, and is where the brush saves; once for each terrain, in turn");
  add_drawing_fields(table, options.draw);
  table.add("cache", options.cache_bytes, "SIZE", "A cap on the tiles held");
}

void add_fields(OptionTable& table, RenderOptions& options) {
  table.add("frames", options.frames, "N", "Frames along the path (default: one a row)",
            {.range = {{0, viewer::max_frames}}});
  table.add("supersample", options.supersample, "1|2", "Samples along each side of a pixel",
            {.range = {{1, 2}}});
  add_fields(table, options.viewer);
}

}  // namespace talus
