#include <set>

#include "archive/open_store.h"
#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "export/engines/engine_limits.h"
#include "export/engines/engine_plan.h"
#include "export/engines/feature_files.h"
#include "export/engines/geotiff.h"
#include "export/engines/instance_tables.h"
#include "export/engines/world_files.h"
#include "export/targets.h"
#include "export/texture_file.h"
#include "inputs/crs/crs.h"
#include "store/staleness.h"

namespace talus {
namespace {

/// Engines have one spacing for both directions.
std::optional<glm::dvec2> exported_spacing(const TileStore& store, const ExportOptions& options,
                                           Summary& summary) {
  if (options.engine.spacing) return glm::dvec2(*options.engine.spacing);
  const glm::dvec2 own = heightfield_layout(store.table(), store.name()).spacing;
  if (options.to == ExportTarget::geotiff || own.x == own.y) return std::nullopt;
  const double finer = std::min(own.x, own.y);
  summary.note(
      fmt::format("The heightfield's quads are not square, so it was resampled at {} m.", finer));
  return glm::dvec2(finer);
}

/// Paint on an earlier heightfield can be exported while it still lies on the same tiles.
std::optional<Splatmaps> open_current_paint(const BlockReader& ground, const ExportOptions& options,
                                            Summary& summary) {
  std::optional<Splatmaps> splat = Splatmaps::open(ground.store());
  if (!splat) {
    summary.note("The terrain has no layers or instances; `talus paint` adds them.");
    return splat;
  }
  const auto& layers = ground.store()->table().layers;
  if (layers.at(Layer::splat).root != layers.at(Layer::height).root ||
      layers.at(Layer::splat).levels.size() != layers.at(Layer::height).levels.size()) {
    fail("{}: it was painted before it was baked on another grid. Run `talus paint` again.",
         ground.store()->name());
  }
  Splatmaps drawn = splat->with_fewer_layers(most_drawn_layers(options.to, options.engine));
  if (drawn.layers().size() < splat->layers().size()) {
    summary.note(
        "To keep within the layers that the engine draws, \"rail\" is painted as \"road\", and if "
        "need be \"track\" as \"field\". --max-layers keeps them apart.");
  }
  return drawn;
}

void check_layer_count(const EngineSource& source, ExportTarget engine) {
  const bool is_hdrp_limit = engine == ExportTarget::unity && source.options.max_layers == 0;
  const int most = most_drawn_layers(engine, source.options);
  if (std::ssize(source.layers) <= most) return;
  fail(
      "{}: it has {} layers, but {} draws at most {}. Paint fewer, or give --max-layers if your "
      "material can draw more.",
      source.name, source.layers.size(), is_hdrp_limit ? "Unity's HDRP" : "the engine", most);
}

HeightCoding choose_coding(const BlockReader& ground, const ExportOptions& options) {
  const glm::dvec2 heights = ground.height_range();
  if (!options.engine.height_range) return HeightCoding::holding(heights, ground.grid().step);
  const glm::dvec2 range = *options.engine.height_range;
  const double slack = ground.grid().step / 2;
  if (!(range.x < range.y && range.x <= heights.x + slack && range.y >= heights.y - slack) ||
      !std::isfinite(range.y - range.x)) {
    fail("{}: its ground runs from {:.9g} to {:.9g} m, which --height-range {},{} does not hold.",
         ground.store()->name(), heights.x, heights.y, range.x, range.y);
  }
  return HeightCoding::over(range, options.to == ExportTarget::godot ? 65535 : 65536);
}

OrderedJson describe_export(const EngineSource& source, const EnginePlan& plan,
                            const std::string& crs) {
  const HeightfieldLayout& grid = source.grid;
  const glm::dvec2 origin = grid.position(plan.origin);
  OrderedJson json{{"generator", generator_name},
                   {"crs", crs.empty() ? OrderedJson() : OrderedJson(crs)},
                   {"west", grid.south_west.x},
                   {"south", grid.south_west.y},
                   {"spacing", source.spacing()},
                   {"lowest", source.coding.lowest},
                   {"highest", source.coding.height(65535)},
                   {"ground_samples", {grid.size.x, grid.size.y}},
                   {"origin", {origin.x, origin.y}},
                   {"tiles", plan.tiles},
                   {"engine", plan.engine}};
  for (const char* key : {"layers", "kinds", "instances", "features"})
    json[key] = OrderedJson::array();
  for (const Material& layer : source.layers) {
    json["layers"].push_back({{"name", layer.name},
                              {"colour", json_of(layer.colour)},
                              {"texture", ""},
                              {"repeat", layer.texture_repeat}});
  }
  for (const InstanceKind& kind : source.kinds) {
    json["kinds"].push_back({{"name", kind.name},
                             {"shape", to_string(kind.shape)},
                             {"height", kind.height},
                             {"colour", json_of(kind.colour)},
                             {"model", kind.model}});
  }
  return json;
}

/// Returns the copy's name in the export, or nothing if the texture cannot be read.
std::string copy_layer_texture(const EngineSource& source, size_t index, const StagedFolder& folder,
                               Summary& summary) {
  const Material& layer = source.layers[index];
  if (layer.texture.empty()) return {};
  const std::filesystem::path file = find_texture(layer.texture, source.name);
  Bytes image;
  try {
    image = read_file(file);
  } catch (const Error& error) {
    summary.count("textures_left_out");
    summary.warn(fmt::format(R"({} The layer "{}" is a plain colour.)", error.what(), layer.name));
    return {};
  }
  std::string name = fmt::format("textures/{}_{}{}", index, safe_file_word(layer.name),
                                 lower_case(file.extension().string()));
  folder.write(name, image);
  return name;
}

OrderedJson write_features(const ExportOptions& options, const BlockReader& ground,
                           glm::dvec2 origin, const std::filesystem::path& folder,
                           const RunOptions& run, Summary& summary) {
  const EngineFrame frame{
      options.to, ground.compass(), {ground.compass().inverse().turned(origin), 0}};
  OrderedJson files = write_world_files(ground.store(), frame, folder, run, summary);
  if (options.engine.features.empty()) return files;
  const Terrain terrain = Terrain::open(ground.store());
  std::set<std::string> taken;
  for (const OrderedJson& file : files)
    taken.insert(
        std::filesystem::path(file["gltf"].get<std::string>()).replace_extension().string());
  for (const std::filesystem::path file : options.engine.features) {
    std::string stem = "features/" + safe_file_word(file.stem().string());
    while (!taken.insert(stem).second) stem += '_';
    const int64_t count =
        write_feature_files(file, options.engine.encoding, terrain, frame, folder / stem, run);
    if (count == 0) summary.warn(file.string() + " has no features.");
    summary.count("features", count);
    files.push_back({{"gltf", stem + ".glb"}, {"json", stem + ".json"}});
  }
  return files;
}

void add_last_steps(ExportTarget engine, const OrderedJson& json, std::vector<std::string>& steps) {
  if (engine == ExportTarget::unreal && !json["instances"].empty()) {
    steps.emplace_back("Choose Tools, Execute Python Script, and pick place_instances.py.");
  }
  if (json["features"].empty()) return;
  if (engine == ExportTarget::unity) {
    steps.emplace_back(
        "For the features, install glTFast (com.unity.cloud.gltfast) or UnityGLTF first. The "
        "script then places their glTF files, turned 180 degrees about Y, with colliders on any "
        "roads and buildings.");
    return;
  }
  steps.emplace_back("Import the glTF files in the features folder at the world's origin.");
  if (!json["features"][0].contains("part")) return;
  steps.emplace_back(
      engine == ExportTarget::unreal
          ? "To drive on the roads, set their meshes' Collision Complexity to Use Complex "
            "Collision As Simple, and the buildings' too."
          : "The nodes of roads and buildings end in -col, so Godot gives them collision shapes.");
}

void report_plan(const EngineSource& source, const BlockReader& ground, const EnginePlan& plan,
                 Summary& summary) {
  const OrderedJson& tile = plan.tiles[0];
  summary.set("tiles", plan.tiles.size());
  summary.set("tile_samples",
              std::vector<double>{tile["width"].get<double>(), tile["height"].get<double>()});
  summary.set("lowest_m", source.coding.lowest);
  summary.set("highest_m", source.coding.height(65535));
  summary.set("height_step_m", plan.height_step);
  summary.set("layers", source.layers.size());
  for (const std::string& note : plan.notes) summary.note(note);
  if (ground.compass().turns()) summary.note(std::string(turned_note));
  const auto is_padded = [&](const ExportImage& image) {
    return glm::any(glm::greaterThan(image.rect.end(), source.grid.size));
  };
  if (std::ranges::any_of(plan.images, is_padded)) {
    summary.note("To reach a size that the engine takes, the east and north edges are repeated.");
  }
  if (ground.is_resampled() &&
      (!source.options.features.empty() || ground.store()->table().layers.contains(Layer::world))) {
    summary.warn(
        "Features keep the heights that they were draped at, but the ground was resampled.");
  }
  if (plan.engine.contains("terrain3d") && (source.spacing() < 0.25 || source.spacing() > 100)) {
    summary.warn("Terrain3D takes a vertex spacing from 0.25 to 100 m. Give such a --spacing.");
  }
}

/// Throws an Error if they are larger than engines take.
void report_colour_maps(const EngineSource& source, const EnginePlan& plan,
                        const std::vector<GroundColours>& colours, ExportTarget engine,
                        Summary& summary) {
  if (colours.empty()) return;
  constexpr int largest_texture = 16384;
  const ColourMap& map = plan.colour_maps.front();
  if (source.options.colour_scale > 1 && std::max(map.size.x, map.size.y) > largest_texture) {
    fail(
        "{}: a colour map would have {} x {} pixels, and engines take {} a side. Give a smaller "
        "--colour-scale or --tile-size.",
        source.name, map.size.x, map.size.y, largest_texture);
  }
  const double pixel = map.box.size().x / map.size.x;
  summary.set("colour_maps", plan.colour_maps.size());
  summary.set("colour_pixel_m", pixel);
  const double finest = std::ranges::min(colours, {}, &GroundColours::pixel_size).pixel_size();
  if (2 * finest <= pixel) {
    summary.note(
        fmt::format("The imagery has pixels of {:.2g} m; {} keeps more of its detail.", finest,
                    engine == ExportTarget::godot ? "a smaller --spacing" : "--colour-scale"));
  }
}

void warn_of_false_metres(const TileStore& store, Summary& summary) {
  const std::string& crs = store.table().crs;
  const Box2 extent = heightfield_layout(store.table(), store.name()).extent();
  if (crs.empty() || same_crs(crs, metric_crs(crs, extent))) return;
  summary.warn(fmt::format(
      "{}: the metres of {} are not ground metres here, so sizes and slopes in the engine are "
      "off. Bake it again without --crs.",
      store.name(), describe_crs(crs).name));
}

void export_engine_folder(const BlockReader& ground, const std::filesystem::path& output,
                          const ExportOptions& options, const RunOptions& run, Summary& summary) {
  const std::optional<Splatmaps> splat = open_current_paint(ground, options, summary);
  const std::optional<Instances> instances = Instances::open(ground.store());
  const std::vector<GroundColours> colours =
      open_colours(ground.store(), options.tiles.page.imagery, summary);
  const EngineSource source{ground.store()->name(),
                            options.engine,
                            ground.grid(),
                            choose_coding(ground, options),
                            splat ? splat->layers() : std::vector<Material>(),
                            instances ? instances->kinds() : std::vector<InstanceKind>(),
                            ground.has_holes(),
                            !colours.empty()};
  check_layer_count(source, options.to);
  EnginePlan plan = options.to == ExportTarget::unreal  ? plan_unreal(source)
                    : options.to == ExportTarget::unity ? plan_unity(source)
                                                        : plan_godot(source);
  report_plan(source, ground, plan, summary);
  report_colour_maps(source, plan, colours, options.to, summary);
  warn_of_false_metres(*ground.store(), summary);

  StagedFolder folder(output, export_job(options.to), run.force);
  OrderedJson json = describe_export(source, plan, east_north_crs(ground.store()->table().crs));
  for (size_t i = 0; i < source.layers.size(); ++i)
    json["layers"][i]["texture"] = copy_layer_texture(source, i, folder, summary);
  json["features"] = write_features(options, ground, source.grid.position(plan.origin),
                                    folder.path(), run, summary);
  write_images(plan.images, ground, splat ? &*splat : nullptr, folder.path(), run);
  write_colour_maps(plan.colour_maps, colours, ground.compass(), folder.path(), run);
  if (instances) {
    json["instances"] =
        write_instance_tables(*instances, ground, plan, folder.path(), run, summary);
  }
  for (const auto& [name, text] : plan.texts) folder.write(name, bytes_of(text));
  add_last_steps(options.to, json, plan.steps);
  json["steps"] = plan.steps;
  folder.write("import.json",
               bytes_of(json.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n'));
  folder.publish();

  std::string steps;
  for (size_t i = 0; i < plan.steps.size(); ++i)
    steps += fmt::format("\n  {}. {}", i + 1, plan.steps[i]);
  summary.set("import_steps", steps);
}

}  // namespace

Summary export_for_engine(const std::filesystem::path& terrain, const std::filesystem::path& output,
                          const ExportOptions& options, const RunOptions& run) {
  Summary summary;
  const std::shared_ptr<const TileStore> store = open_store(terrain);
  const LayerSet used{Layer::splat, Layer::instances, Layer::world, Layer::imagery};
  require_current_layers(*store, is_engine(options.to) ? used : LayerSet(), run.force, summary);
  const std::string& crs = store->table().crs;
  const bool only_data = options.to == ExportTarget::geotiff && !options.engine.whole_ground;
  const BlockReader ground(store, exported_spacing(*store, options, summary),
                           only_data ? InventedGround::as_gaps : InventedGround::kept,
                           is_engine(options.to) ? Compass::of(crs) : Compass());
  const HeightfieldLayout& grid = ground.grid();
  summary.set("crs", crs.empty() ? std::string("none") : describe_crs(crs).name);
  summary.set("columns", grid.size.x);
  summary.set("rows", grid.size.y);
  summary.set("spacing_m", std::vector{grid.spacing.x, grid.spacing.y});
  if (options.to == ExportTarget::geotiff) {
    write_geotiff(ground, output, run);
    summary.set("file_bytes", std::filesystem::file_size(output));
  } else {
    export_engine_folder(ground, output, options, run, summary);
  }
  return summary;
}

}  // namespace talus
