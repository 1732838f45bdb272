#include "scene_arguments.h"

namespace talus::cli {

void add_fields(OptionTable& table, SceneArguments& scene) {
  table.section("Options");
  table.add("TERRAIN", scene.terrains, "", "Archives, Cesium folders, or plain DEMs and meshes",
            {.required = true});
  table.section("Camera");
  table.add("eye", scene.eye, "X,Y,Z",
            "Where the camera is: metres, or longitude, latitude and height");
  table.add("look", scene.look, "X,Y,Z", "What it looks at");
  table.section("Scene");
  table.add("offset", scene.offsets, "X,Y,Z", "Moves a terrain; give it once for each, in turn");
  table.add("exaggerate", scene.exaggeration, "FACTOR", "Multiplies all heights",
            {.range = {{1e-6, 1000}}});
  table.choice<Layer>("surface", scene.surface, {{"height", Layer::height}, {"mesh", Layer::mesh}},
                      "Which to draw of an archive with both (default: height)");
  table.add("roads", scene.roads, "VECTOR", "Drapes this file's lines as roads");
  table.add("polygons", scene.polygons, "TILES", "Drapes the output of `talus polygons`");
  table.choice<Frame>("frame", scene.frame, {{"globe", Frame::globe}, {"local", Frame::local}},
                      "Cooks a plain DEM or mesh in this frame (default: a DEM is baked)");

  // The source options, but for those of an area, since --size is the picture's here.
  const size_t own = table.options().size();
  talus::add_fields(table, scene.source);
  table.remove_if([](const Option& option) { return option.traits.also_in == "area"; }, own);
}

}  // namespace talus::cli
