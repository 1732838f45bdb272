#include <numbers>
#include <set>

#include "core/fail.h"
#include "export/engines/editor_scripts.h"
#include "export/engines/engine_limits.h"
#include "export/engines/engine_plan.h"
#include "export/engines/landscape_sizes.h"

namespace talus {
namespace {

LandscapeTiles choose_landscape_tiles(const EngineSource& source) {
  check_tile_size(ExportTarget::unreal, source.options, source.name);
  const glm::ivec2 samples = source.grid.size;
  if (source.options.edges == TileEdges::shared)
    return landscapes_covering(samples, source.options.tile_size);
  const std::optional<LandscapeTiles> tiles =
      landscape_in_pieces(samples, source.options.tile_size);
  if (!tiles) {
    fail(
        "{}: no Unreal Landscape holds {} x {} samples. Give --edges shared to make several, or a "
        "larger --spacing.",
        source.name, samples.x, samples.y);
  }
  return *tiles;
}

/// A different word for each layer.
std::vector<std::string> layer_file_words(const std::vector<Material>& layers) {
  std::vector<std::string> words;
  std::set<std::string> taken;
  for (const Material& layer : layers) {
    std::string word = safe_file_word(layer.name);
    while (!taken.insert(word).second) word += '_';
    words.push_back(word);
  }
  return words;
}

/// A Landscape's actor stands on its north-west sample; the New Landscape dialog wants its centre.
void add_locations(const EngineSource& source, const SampleRect& rect, OrderedJson& json) {
  const auto location = [&](glm::dvec2 sample) {
    glm::dvec3 point = to_engine_axes(ExportTarget::unreal, {sample * source.spacing(), 0});
    point.z = unreal_z_location(source.coding);
    return json_of(point);
  };
  json["location"] = location({rect.first.x, rect.end().y - 1});
  json["centre"] = location(glm::dvec2(rect.first + rect.end() - 1) / 2.0);
}

void add_landscape_tile(const EngineSource& source, const SampleRect& rect,
                        const std::string& suffix, bool has_gaps, EnginePlan& plan) {
  const bool is_png = source.options.height_format == HeightFormat::png;
  plan.add({"height" + suffix + (is_png ? ".png" : ".r16"),
            is_png ? RowFormat::png_grey16 : RowFormat::raw16, rect, height_codes(source.coding)});
  OrderedJson tile = source.describe(plan.images.back());
  if (!is_png && rect.size.x != rect.size.y) {
    // Without this, Unreal 5 takes the file for a square.
    const OrderedJson shape{{"width", rect.size.x}, {"height", rect.size.y}, {"bpp", 16}};
    plan.texts.emplace_back("height" + suffix + ".json", shape.dump() + '\n');
  }
  add_locations(source, rect, tile);
  tile["weights"] = OrderedJson::array();
  const std::vector<std::string> words = layer_file_words(source.layers);
  for (size_t layer = 0; layer < words.size(); ++layer) {
    tile["weights"].push_back(plan.add({"weight_" + words[layer] + suffix + ".png",
                                        RowFormat::png_grey8, rect, layer_weights(layer)}));
  }
  if (has_gaps) {
    tile["holes"] =
        plan.add({"holes" + suffix + ".png", RowFormat::png_grey8, rect, gap_samples()});
  }
  if (source.has_imagery) {
    plan.add_colours({"colour" + suffix + ".png", source.around(rect),
                      rect.size * source.options.colour_scale, ColourAlpha::cover},
                     tile);
  }
  plan.tiles.push_back(tile);
}

std::string xyz_words(const OrderedJson& values) {
  return fmt::format("X {:.9g}, Y {:.9g}, Z {:.9g}", values[0].get<double>(),
                     values[1].get<double>(), values[2].get<double>());
}

/// The dialog keeps its count of components when their sections change, so the count comes last.
std::string division_step(const LandscapeSize& size) {
  const std::string sections = fmt::format("Section Size {0}x{0}, Sections Per Component {1}x{1}",
                                           size.section_quads, size.sections);
  const std::string components =
      fmt::format("Number of Components {} x {}", size.components.x, size.components.y);
  const std::string check =
      fmt::format("Overall Resolution must read {} x {}.", size.samples().x, size.samples().y);
  if (size.can_be_typed())
    return fmt::format("Set {}, and after those {}. {}", sections, components, check);
  return fmt::format(
      "Leave {} and {} as the dialog fills them in, since typing there would crop a Landscape so "
      "large. {}",
      sections, components, check);
}

std::vector<std::string> unreal_steps(const EngineSource& source, const EnginePlan& plan,
                                      const LandscapeSize& size) {
  const std::string first = plan.tiles[0]["file"];
  const bool one_each = plan.tiles.size() > 1 && source.options.edges == TileEdges::shared;
  std::vector<std::string> steps{
      one_each ? "For each tile: in Landscape mode choose Manage, New, Import from File, and pick "
                 "its height file; decline a tiled import."
               : "In Landscape mode choose Manage, New, Import from File, and pick " + first +
                     (plan.tiles.size() > 1 ? "; accept the tiled import." : "."),
      division_step(size),
      fmt::format(
          "Set Scale {}, and Location {}.", xyz_words(plan.engine["scale"]),
          one_each ? "to the tile's \"centre\" in import.json" : xyz_words(plan.engine["centre"]))};
  if (!source.layers.empty()) {
    steps.emplace_back(
        "Pick a landscape material with the layers of import.json, and give each "
        "weight-blended layer its weight_ file.");
  }
  if (plan.tiles[0].contains("holes")) {
    steps.emplace_back("To hide holes and padding, import the holes file as the Visibility layer.");
  }
  // Some versions halve the count of quads as an integer to find the corner from the centre.
  steps.push_back(fmt::format(
      "Choose Import. Afterwards select the Landscape actor, which may be half a quad off, and "
      "set its Location {}.",
      one_each ? "to the tile's \"location\"" : xyz_words(plan.engine["location"])));
  if (source.has_imagery) {
    steps.emplace_back(
        "For the imagery, choose Tools, Execute Python Script, and pick make_colour_materials.py. "
        "It makes a material for each colour file, in Content/Talus; give each Landscape its own.");
  }
  return steps;
}

}  // namespace

EnginePlan plan_unreal(const EngineSource& source) {
  const auto [size, samples, count] = choose_landscape_tiles(source);
  const bool shares_edges = source.options.edges == TileEdges::shared;
  const glm::ivec2 advance = samples - static_cast<int>(shares_edges);
  const SampleRect whole{{0, 0}, (count - 1) * advance + samples};

  EnginePlan plan(source.coding);
  if (const int asked = source.options.tile_size; asked != 0 && samples != glm::ivec2(asked)) {
    plan.notes.push_back(fmt::format(
        "Tiles of {} samples laid side by side make no Landscape, so they have {} x {}.", asked,
        samples.x, samples.y));
  }
  // Unreal's Y runs south, and its tile numbers with it.
  for (int y = 0; y < count.y; ++y) {
    for (int x = 0; x < count.x; ++x) {
      add_landscape_tile(source, {advance * glm::ivec2(x, count.y - 1 - y), samples},
                         count == glm::ivec2(1) ? "" : fmt::format("_x{}_y{}", x, y),
                         source.has_gaps_in(whole), plan);
    }
  }
  const double spacing_cm = source.spacing() * 100;
  plan.engine = {{"name", "unreal"},
                 {"axes", "centimetres: X east, Y south, Z up"},
                 {"first_row", "north"},
                 {"scale", {spacing_cm, spacing_cm, unreal_z_scale(source.coding)}},
                 {"section_quads", size.section_quads},
                 {"sections_per_component", size.sections},
                 {"components", {size.components.x, size.components.y}},
                 {"resolution", {whole.size.x, whole.size.y}},
                 {"edges", shares_edges ? "shared" : "separate"}};
  add_locations(source, whole, plan.engine);
  plan.steps = unreal_steps(source, plan, size);

  plan.instance_tables = {"instances.csv"};
  plan.position_decimals = 1;
  plan.place = [](const glm::dvec3& position, double turn, size_t /*kind*/) {
    // Yaw is in degrees, and clockwise from above.
    return InstanceRow{0, to_engine_axes(ExportTarget::unreal, position),
                       360 - turn * 180 / std::numbers::pi};
  };
  plan.texts.emplace_back("place_instances.py", unreal_script);
  if (source.has_imagery) plan.texts.emplace_back("make_colour_materials.py", unreal_colour_script);
  return plan;
}

}  // namespace talus
