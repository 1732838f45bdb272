#include "viewer_flags.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "source_flags.h"

namespace talus::cli {
namespace {

void add_camera_flags(Command& command, SceneArguments& scene, ViewerOptions& options) {
  command.group("Camera");
  command.option("--eye", "X,Y,Z", "Where it is: metres, or longitude, latitude and height",
                 scene.eye);
  command.option("--look", "X,Y,Z", "What it looks at", scene.look);
  command.option("--fov", "DEGREES", "Its vertical field of view (default: 45)", options.draw.fov);
  command.custom(
      "--size", "WxH", "Pixels (default: 1280x720)", [&options](const std::string& text) {
        const std::vector<double> sides = parse_numbers(lower_case(text), 2, 'x');
        if (!std::ranges::all_of(sides, [](double side) {
              return side >= 1 && side <= max_picture_side && side == std::floor(side);
            })) {
          throw UsageError("each side must be a whole number from 1 to " +
                           std::to_string(max_picture_side) + ", found \"" + text + "\"");
        }
        options.size = glm::dvec2(sides[0], sides[1]);
      });
}

void add_scene_flags(Command& command, SceneArguments& scene, ViewerOptions& options) {
  command.group("Scene");
  command.list("--offset", "X,Y,Z", "Moves a terrain; give it once for each, in turn",
               scene.offsets);
  command.option("--exaggerate", "FACTOR", "Multiplies all heights", scene.exaggeration);
  command.choice<Layer>("--surface", "Which to draw of an archive with both (default: height)",
                        {{"height", Layer::height}, {"mesh", Layer::mesh}}, scene.surface);
  command.option("--water-level", "HEIGHT", "Adds open water at this height", options.water_level);
  command.option("--wave-height", "METRES", "The height of its waves (default: 0.6)",
                 options.wave_height);
  command.list("--roads", "VECTOR", "Drapes this file's lines as roads", scene.roads);
  command.list("--polygons", "TILES", "Drapes the output of `talus polygons`", scene.polygons);
  command.option("--colour-by", "PROPERTY", "Colours polygons by this property", options.colour_by);
  command.option("--blend-map", "IMAGE",
                 "Paints a heightfield: red foliage, green grass, blue sand, black rock",
                 options.blend_map);
}

void add_drawing_flags(Command& command, ViewerOptions& options) {
  DrawSettings& draw = options.draw;
  command.group("Drawing");
  command.option("--sun", "AZIMUTH,ELEVATION", "In degrees (default: from the camera's left)",
                 draw.sun);
  command.option("--visibility", "METRES", "How far one sees through the haze", draw.visibility);
  const std::vector<std::pair<std::string, bool>> on_off{{"on", true}, {"off", false}};
  command.choice("--shadows", "Sun shadows and ambient occlusion", on_off, draw.shadows);
  command.choice("--vegetation", "Trees, rocks and grass", on_off, draw.vegetation);
  command.option("--detail", "FACTOR", "The strength of detail normal maps (default: 1)",
                 draw.detail);
  command.option("--lod-factor", "FACTOR", "More is finer (default: 2.5)", draw.lod_factor);
  command.choice<Seams>("--seams", "How levels meet (default: morph)",
                        {{"morph", Seams::morph}, {"stitch", Seams::stitch}, {"open", Seams::open}},
                        draw.seams);
  command.choice<Show>("--show", "What the picture shows (default: lit)",
                       {{"lit", Show::lit},
                        {"levels", Show::levels},
                        {"albedo", Show::albedo},
                        {"normals", Show::normals},
                        {"mask", Show::mask}},
                       draw.show);
  command.flag("--wireframe", "Draws the triangles' edges", draw.wireframe);
  command.custom("--cache", "SIZE", "A cap on the tiles held (default: 800M)",
                 [&options](const std::string& text) { options.cache_bytes = parse_bytes(text); });
}

// Not add_source_flags, whose --size is another thing.
void add_plain_source_flags(Command& command, SceneArguments& scene) {
  command.group("For a plain DEM or mesh");
  command.choice<Frame>("--frame", "Cooks it in this frame (default: a DEM is baked)",
                        {{"globe", Frame::globe}, {"local", Frame::local}}, scene.frame);
  command.option("--source-crs", "CRS", "Its CRS, in place of any declared", scene.source.crs);
  command.option("--nodata", "VALUE", "A value that means no height", scene.source.nodata);
  command.option("--z-scale", "FACTOR", "Multiplies its heights", scene.source.z_scale);
  add_heightmap_flags(command, scene.source.heightmap);
  add_mesh_flags(command, scene.source.mesh);
}

}  // namespace

void add_viewer_flags(Command& command, SceneArguments& scene, ViewerOptions& options) {
  command.list("TERRAIN", "", "Archives, Cesium folders, or plain DEMs and meshes", scene.terrains,
               Command::Need::required);
  add_camera_flags(command, scene, options);
  add_scene_flags(command, scene, options);
  add_drawing_flags(command, options);
  add_plain_source_flags(command, scene);
}

}  // namespace talus::cli
