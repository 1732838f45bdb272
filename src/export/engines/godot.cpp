#include "core/fail.h"
#include "export/engines/editor_scripts.h"
#include "export/engines/engine_limits.h"
#include "export/engines/engine_plan.h"

namespace talus {
namespace {

/// Godot's images end at 16384; half of that keeps an import within ordinary memory.
constexpr int largest_terrain3d_image = 8192;

/// Both plugins place an image by its north-west sample. `spacing` is the plugin's at the time.
OrderedJson north_west_of(const EnginePlan& plan, const SampleRect& rect, double spacing) {
  const glm::dvec2 sample = glm::ivec2(rect.first.x, rect.end().y - 1) - plan.origin;
  return json_of(to_engine_axes(ExportTarget::godot, {sample * spacing, 0}));
}

std::string godot_suffix(glm::ivec2 index, glm::ivec2 count) {
  return count == glm::ivec2(1) ? "" : fmt::format("_{}_{}", index.x, count.y - 1 - index.y);
}

void plan_terrain3d(const EngineSource& source, EnginePlan& plan) {
  const std::optional<int> region = terrain3d_region_size(source.grid.size);
  if (!region) {
    fail(
        "{}: Terrain3D holds 65536 samples a side, and this terrain has {} x {}. Give a larger "
        "--spacing.",
        source.name, source.grid.size.x, source.grid.size.y);
  }
  const glm::ivec2 regions = (source.grid.size - 1) / *region + 1;
  const glm::ivec2 padded = regions * *region;
  // Regions lie on a grid of 32 x 32 about the origin, so a large terrain must be centred on it.
  const glm::ivec2 shift =
      std::max(regions.x, regions.y) > 16 ? regions / 2 * *region : glm::ivec2(0);
  plan.origin = {shift.x, padded.y - 1 - shift.y};
  plan.kept_height = [](float metres) { return metres; };

  const glm::ivec2 count = (padded - 1) / largest_terrain3d_image + 1;
  for (int y = 0; y < count.y; ++y) {
    for (int x = 0; x < count.x; ++x) {
      const glm::ivec2 first = glm::ivec2(x, y) * largest_terrain3d_image;
      const SampleRect rect{first, glm::min(padded - first, largest_terrain3d_image)};
      const std::string ending = godot_suffix({x, y}, count) + ".exr";
      plan.add({"terrain3d/height" + ending, RowFormat::exr_grey, rect, heights_in_metres()});
      OrderedJson tile = source.describe(plan.images.back());
      tile["control"] =
          plan.add({"terrain3d/control" + ending, RowFormat::exr_red, rect, terrain3d_controls()});
      tile["position"] = north_west_of(plan, rect, source.spacing());
      tile["import_position"] = north_west_of(plan, rect, 1);
      if (source.has_imagery) {
        plan.add_colours({"terrain3d/colour" + godot_suffix({x, y}, count) + ".png",
                          source.around(rect), rect.size, ColourAlpha::half},
                         tile);
      }
      plan.tiles.push_back(tile);
    }
  }
  plan.engine["terrain3d"] = {{"region_size", *region},
                              {"vertex_spacing", source.spacing()},
                              {"import_position", north_west_of(plan, {{0, 0}, padded}, 1)},
                              {"import_scale", 1},
                              {"height_offset", 0}};
  plan.steps.push_back(fmt::format(
      "Terrain3D: copy this folder into the project, select a Terrain3D node with a data "
      "directory, open import_terrain3d.gd and choose File, Run. By hand: with region size {} and "
      "vertex spacing 1, import the height and control files at their \"import_position\" in "
      "import.json, and only afterwards set the vertex spacing to {:.9g}.",
      *region, source.spacing()));
  if (source.has_imagery) {
    plan.steps.back() +=
        " The colour file is the color map. The script shows it alone; turn off Debug Views, "
        "Colormap to have it tint the textures.";
  }
  plan.texts.emplace_back("import_terrain3d.gd", terrain3d_script());
}

OrderedJson add_hterrain_tile(const EngineSource& source, const SampleRect& rect,
                              const std::string& suffix, EnginePlan& plan) {
  plan.add(
      {"hterrain/height" + suffix + ".raw", RowFormat::raw16, rect, height_codes(source.coding)});
  OrderedJson tile = source.describe(plan.images.back());
  tile["position"] = north_west_of(plan, rect, source.spacing());
  tile["splatmaps"] = OrderedJson::array();
  for (size_t texture = 0; texture < source.splat_textures(); ++texture) {
    tile["splatmaps"].push_back(
        plan.add({fmt::format("hterrain/splat{}{}.png", texture, suffix), RowFormat::png_rgba8,
                  rect, four_layer_weights(texture)}));
  }
  if (source.has_gaps_in(rect)) {
    tile["holes"] = plan.add(
        {"hterrain/holes" + suffix + ".png", RowFormat::png_rgba8, rect, transparent_gaps()});
  }
  if (source.has_imagery) {
    plan.add_colours(
        {"hterrain/colour" + suffix + ".png", source.around(rect), rect.size, ColourAlpha::opaque},
        tile);
  }
  return tile;
}

/// HTerrain's dialog cuts heights to 2000 m either side of zero. Ground past that is imported from
/// zero, shrunk by a whole factor, and the node restores it.
std::string hterrain_dialog_step(const EngineSource& source) {
  constexpr double dialog_limit = 2000;
  const glm::dvec2 range(source.coding.lowest, source.coding.height(65535));
  const bool fits = range.x >= -dialog_limit && range.y <= dialog_limit;
  const double lift = fits ? 0 : range.x;
  const double scale = fits ? 1 : std::ceil((range.y - lift) / dialog_limit);
  return fmt::format(
      "HTerrain by hand, with four layers at most: for each RAW file, add a node at its "
      "\"position\" in import.json but at Y {0:.9g}, set map scale ({1:.9g}, {2:.9g}, {1:.9g}), "
      "and choose Terrain, Import maps: little-endian, heights from {3:.9g} to {4:.9g}, its splat0 "
      "file, and its colour or holes file as the colormap.",
      lift, source.spacing(), scale, (range.x - lift) / scale, (range.y - lift) / scale);
}

void plan_hterrain(const EngineSource& source, EnginePlan& plan) {
  const int asked = source.options.tile_size;
  check_tile_size(ExportTarget::godot, source.options, source.name);
  const int samples =
      asked != 0 ? asked : power_of_two_tile(source.grid.size, smallest_hterrain_tile);
  const glm::ivec2 count = tiles_covering(source.grid.size, samples, samples - 1);
  OrderedJson tiles;
  for (int y = 0; y < count.y; ++y) {
    for (int x = 0; x < count.x; ++x) {
      tiles.push_back(add_hterrain_tile(source,
                                        {glm::ivec2(x, y) * (samples - 1), glm::ivec2(samples)},
                                        godot_suffix({x, y}, count), plan));
    }
  }
  if (plan.tiles.empty()) plan.tiles = tiles;
  const HeightCoding& coding = source.coding;
  plan.engine["hterrain"] = {{"resolution", samples},
                             {"map_scale", {source.spacing(), 1, source.spacing()}},
                             {"min_height", coding.lowest},
                             {"max_height", coding.height(65535)},
                             {"tiles", tiles}};
  plan.steps.emplace_back(
      "HTerrain: copy this folder into the project, open a 3D scene, open import_hterrain.gd and "
      "choose File, Run. It adds the terrains with their layers, holes and instances. Save the "
      "scene once their shading has appeared.");
  if (source.has_imagery) plan.steps.back() += " The colour files tint the textures.";
  plan.steps.push_back(hterrain_dialog_step(source));
  plan.texts.emplace_back("import_hterrain.gd", hterrain_script());
}

}  // namespace

EnginePlan plan_godot(const EngineSource& source) {
  EnginePlan plan(source.coding);
  plan.engine = {
      {"name", "godot"}, {"axes", "metres: X east, Y up, Z south"}, {"first_row", "north"}};
  if (source.options.plugin != GodotPlugin::hterrain) plan_terrain3d(source, plan);
  if (source.options.plugin != GodotPlugin::terrain3d) plan_hterrain(source, plan);
  plan.instance_tables = {"instances.csv"};
  // Godot would otherwise import the table as translations, with a language for each column.
  if (!source.kinds.empty())
    plan.texts.emplace_back("instances.csv.import", "[remap]\n\nimporter=\"keep\"\n");
  plan.place = [](const glm::dvec3& position, double turn, size_t /*kind*/) {
    return InstanceRow{0, to_engine_axes(ExportTarget::godot, position), turn};
  };
  return plan;
}

}  // namespace talus
