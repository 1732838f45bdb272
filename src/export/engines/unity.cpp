#include <numbers>

#include "core/fail.h"
#include "export/engines/editor_scripts.h"
#include "export/engines/engine_limits.h"
#include "export/engines/engine_plan.h"

namespace talus {
namespace {

/// Each tile has a table of trees, and after it one of grass, which Unity draws as details.
constexpr size_t tables_per_tile = 2;

void add_unity_tile(const EngineSource& source, glm::ivec2 index, int samples, EnginePlan& plan) {
  const std::string suffix = fmt::format("_{}_{}", index.x, index.y);
  const SampleRect rect{index * (samples - 1), glm::ivec2(samples)};
  const SampleRect quads{rect.first, rect.size - 1};
  plan.add({"height" + suffix + ".raw", RowFormat::raw16_south_first, rect,
            height_codes(source.coding)});
  OrderedJson tile = source.describe(plan.images.back());
  tile["column"] = index.x;
  tile["row"] = index.y;
  tile["position"] = json_of(to_engine_axes(
      ExportTarget::unity, {glm::dvec2(rect.first) * source.spacing(), source.coding.lowest}));
  tile["alphamaps"] = OrderedJson::array();
  for (size_t texture = 0; texture < source.splat_textures(); ++texture) {
    tile["alphamaps"].push_back(
        plan.add({fmt::format("alphamap{}{}.png", texture, suffix), RowFormat::png_rgba8, quads,
                  four_layer_texels(texture)}));
  }
  if (source.has_gaps_in(rect)) {
    tile["holes"] = plan.add({"holes" + suffix + ".png", RowFormat::png_grey8, quads, gap_quads()});
  }
  if (source.has_imagery) {
    // A terrain layer's texture reaches from edge to edge.
    const Box2 box{source.grid.position(rect.first), source.grid.position(quads.end())};
    plan.add_colours({"colour" + suffix + ".png", box, quads.size * source.options.colour_scale,
                      ColourAlpha::none},
                     tile);
  }
  plan.tiles.push_back(tile);
  plan.instance_tables.push_back("trees" + suffix + ".csv");
  plan.instance_tables.push_back("details" + suffix + ".csv");
}

}  // namespace

EnginePlan plan_unity(const EngineSource& source) {
  const int asked = source.options.tile_size;
  check_tile_size(ExportTarget::unity, source.options, source.name);
  const int samples = asked != 0 ? asked : power_of_two_tile(source.grid.size, smallest_unity_tile);
  const glm::ivec2 count = tiles_covering(source.grid.size, samples, samples - 1);
  const double side = (samples - 1) * source.spacing();
  const glm::dvec3 size(side, 65536 * source.coding.step, side);

  EnginePlan plan(source.coding);
  plan.height_step = unity_height_step(source.coding);
  plan.kept_height = [coding = source.coding](float metres) {
    return unity_height(coding, coding.code(metres));
  };
  plan.notes.push_back(fmt::format(
      "Unity keeps {} steps of a terrain's height, which is half of what the RAW files hold.",
      unity_height_steps));
  for (int y = 0; y < count.y; ++y) {
    for (int x = 0; x < count.x; ++x) add_unity_tile(source, {x, y}, samples, plan);
  }
  plan.engine = {{"name", "unity"},
                 {"axes", "metres: X east, Y up, Z north"},
                 {"first_row", "south"},
                 {"size", json_of(size)},
                 {"position", plan.tiles[0]["position"]},
                 {"height_step", plan.height_step},
                 {"heightmap_resolution", samples},
                 {"alphamap_resolution", samples - 1},
                 {"byte_order", "Windows"},
                 {"flip_vertically", false}};
  plan.steps = {
      "Copy Editor/TalusImporter.cs into an Editor folder of your project's Assets, over any "
      "earlier copy.",
      "Choose Tools, Talus, Import Terrain, and pick import.json. It builds the terrains with "
      "their layers, holes, trees and grass, and links their neighbours.",
      fmt::format(
          "Or by hand, with Import Raw: 16 bit, resolution {}, byte order Windows, no flip, "
          "size X {:.9g}, Y {:.9g}, Z {:.9g}, at each tile's \"position\" in import.json.",
          samples, size.x, size.y, size.z)};

  if (source.has_imagery) {
    plan.steps.push_back(fmt::format(
        "The script makes each tile's colour file its terrain's only layer{}. By hand: a layer of "
        "size {:.9g}, with its texture's Wrap Mode at Clamp.",
        source.layers.empty() ? "" : ", unless you choose the paint when it asks", side));
  }

  plan.position_decimals = 7;
  plan.place = [=, lowest = source.coding.lowest, kinds = source.kinds](const glm::dvec3& position,
                                                                        double turn, size_t kind) {
    const bool is_detail = kind < kinds.size() && kinds[kind].shape == InstanceShape::grass;
    const glm::ivec2 index = glm::min(glm::ivec2(glm::dvec2(position) / side), count - 1);
    const glm::dvec3 in_tile = position - glm::dvec3(glm::dvec2(index) * side, lowest);
    // Trees stand at fractions of their terrain's size, and turn clockwise from above.
    return InstanceRow{tables_per_tile * (index.y * count.x + index.x) + (is_detail ? 1 : 0),
                       to_engine_axes(ExportTarget::unity, in_tile) / size,
                       2 * std::numbers::pi - turn};
  };
  plan.texts.emplace_back("Editor/TalusImporter.cs", unity_script);
  return plan;
}

}  // namespace talus
