#include "jobs/recipe/recipe.h"

#include <fmt/core.h>

#include <algorithm>

#include "archive/hash.h"
#include "archive/tile_store.h"
#include "bake/paint/paint_terrain.h"
#include "bake/paint/with_origin.h"
#include "bake/shape/bake_shaped.h"
#include "core/text.h"
#include "export/engines/engine_limits.h"
#include "export/targets.h"
#include "formats/instance_tile.h"
#include "formats/splat_tile.h"
#include "jobs/recipe/options.h"
#include "jobs/rules/rules_file.h"
#include "talus/jobs/bake.h"
#include "talus/jobs/cook.h"
#include "talus/jobs/drape.h"
#include "talus/jobs/export.h"
#include "talus/jobs/polygons.h"
#include "talus/jobs/sample.h"

namespace talus::recipes {
namespace {

namespace fs = std::filesystem;

uint64_t with_file(const std::string& path, uint64_t hash) {
  return hash_text(path.empty() || painting::is_remote(path) ? path : file_fingerprint(path), hash);
}

/// Nothing where a source may name other files, which only reading it would find.
std::optional<uint64_t> with_ground(const std::vector<std::string>& sources, uint64_t hash) {
  Summary unused;
  for (const SourceFile& file : list_sources(sources, unused)) {
    if (file.kind == SourceKind::mesh || lower_case(file.path).ends_with(".vrt"))
      return std::nullopt;
    hash = hash_text(file.path + file.fingerprint, hash);
  }
  return hash;
}

class RecipePlanner {
 public:
  RecipePlanner(const Setting& file, const std::string& name, const Fetching& fetching)
      : file_(file), data_(fetching), archive_(file.folder / (name + ".talus")) {}

  Recipe plan() {
    TableReader reader(file_);
    for (const char* key :
         {"ground", "area", "repair", "bake", "shape", "cook", "polygons", "drape", "export"}) {
      reader.take(key);
    }
    reader.read("archive", archive_);
    painting::Rules rules = read_rules(reader, data_);
    reader.finish({"ground"});
    if (!is_archive_path(archive_))
      file_.find("archive")->refuse(R"(the archive's name must end in ".talus")");
    recipe_.work = archive_.parent_path() / ("." + archive_.stem().string() + ".build");

    std::vector<ExportTarget> targets;
    std::ranges::transform(reader.each("export"), std::back_inserter(targets), read_export_target);
    has_engine_ = std::ranges::any_of(targets, is_engine);
    const bool paints = has_rules(file_) || has_engine_;
    bakes_ = paints || std::ranges::count(targets, ExportTarget::geotiff) > 0 ||
             file_.find("bake") != nullptr || file_.find("shape") != nullptr ||
             file_.find("cook") == nullptr;
    plan_ground(*file_.find("ground"));
    if (bakes_) plan_bake(reader.each("shape"));
    if (const Setting* cook = file_.find("cook")) plan_cook(*cook);
    if (paints) plan_paint(std::move(rules));
    for (const Setting& table : reader.each("polygons")) plan_polygons(table);
    for (const Setting& table : reader.each("drape")) plan_drape(table);
    for (const Setting& table : reader.each("export")) plan_export(table);
    return std::move(recipe_);
  }

 private:
  /// The terrain that polygons and drapes lie on, and its surface.
  [[nodiscard]] const fs::path& surface() const { return bakes_ ? archive_ : cooked_; }
  [[nodiscard]] Layer surface_layer() const { return bakes_ ? Layer::height : Layer::mesh; }

  void add(Step step, const Setting& table) {
    for (const Step& other : recipe_.steps) {
      const bool shares_archive =
          is_archive_path(step.output) && step.layer && other.layer && step.layer != other.layer;
      if (other.output / "" != step.output / "" || shares_archive) continue;
      table.refuse(fmt::format(R"({} is also written by "{}". Give each its own output)",
                               step.output.string(), other.name));
    }
    recipe_.steps.push_back(std::move(step));
  }

  void plan_ground(const Setting& table) {
    TableReader reader(table);
    std::vector<std::pair<std::string, std::string>> named;
    for (const Setting& source : reader.each("sources")) {
      sources_.push_back(data_.locate(source));
      named.emplace_back(source.origin, sources_.back());
    }
    std::optional<int> sample_size;
    reader.read("sample", sample_size, {2, 65536});
    read_ground_options(reader, source_options_);
    reader.finish();
    if (sources_.empty() && !sample_size) table.refuse(R"(ground needs "sources")");
    if (const Setting* area = file_.find("area")) read_area_options(*area, source_options_);
    if (const Setting* repair = file_.find("repair")) read_repair_options(*repair, source_options_);
    for (const char* key : {"ground", "area", "repair"}) {
      if (const Setting* part = file_.find(key)) ground_hash_ = part->fingerprint(ground_hash_);
    }
    check_ground_ = [named] {
      Summary unused;
      for (const auto& source : named) {
        if (painting::is_remote(source.second)) continue;
        painting::with_origin(source.first,
                              [&] { return list_sources({&source.second, 1}, unused); });
      }
    };
    if (!sample_size) return;
    const fs::path output = recipe_.work / "sample.tif";
    sources_.push_back(output.string());
    add({.name = "sample",
         .origin = table.origin,
         .output = output,
         .inputs = [size = *sample_size] { return hash_number(size); },
         .run = [output, size = *sample_size](
                    const RunOptions& run) { return sample(output, {size}, run); }},
        table);
  }

  void plan_bake(std::span<const Setting> shape_tables) {
    BakeOptions options{.source = source_options_};
    uint64_t hash = ground_hash_;
    if (const Setting* table = file_.find("bake")) {
      read_bake_options(*table, options);
      hash = table->fingerprint(hash);
    }
    std::vector<painting::ShapeRule> shapes;
    shapes.reserve(shape_tables.size());
    for (const Setting& table : shape_tables) {
      shapes.push_back(read_shape_rule(table, data_));
      hash = painting::fingerprint(shapes.back().features, table.fingerprint(hash));
    }
    Step step{.name = "bake", .output = archive_, .layer = Layer::height};
    step.check = [shapes, check_ground = check_ground_] {
      check_ground();
      for (const painting::ShapeRule& shape : shapes)
        painting::check_choices(std::array{&shape.features});
    };
    step.inputs = [shapes, hash, sources = sources_] {
      uint64_t all = hash;
      for (const painting::ShapeRule& shape : shapes)
        all = with_file(shape.features.source.path, all);
      return with_ground(sources, all);
    };
    step.run = [shapes, options, sources = sources_, output = archive_,
                work = recipe_.work](const RunOptions& run) {
      if (shapes.empty()) return bake(sources, output, options, run);
      return painting::bake_shaped(sources, output, work / "unshaped.talus", options, shapes, run);
    };
    add(std::move(step), file_);
  }

  void plan_cook(const Setting& table) {
    TableReader reader(table);
    CookOptions options{.source = source_options_};
    cooked_ = archive_;
    reader.read("output", cooked_);
    read_cook_options(reader, data_, options);
    reader.finish();
    if (bakes_ && cooked_ == archive_) {
      if (options.frame == Frame::globe)
        table.refuse(R"(a globe cannot share the heightfield's archive. Give cook an "output")");
      options.frame = Frame::local;
    }
    Step step{.name = "cook",
              .origin = table.origin,
              .output = cooked_,
              .layer = Layer::mesh,
              .check = check_ground_};
    step.inputs = [hash = table.fingerprint(ground_hash_), sources = sources_,
                   water = options.water] { return with_ground(sources, with_file(water, hash)); };
    step.run = [options, sources = sources_, output = cooked_](const RunOptions& run) {
      return cook(sources, output, options, run);
    };
    add(std::move(step), table);
  }

  void plan_paint(painting::Rules read) {
    for (const Material& layer : read.layers) textures_.push_back(layer.texture);
    layer_count_ = static_cast<int>(read.layers.size());
    const auto rules = std::make_shared<const painting::Rules>(std::move(read));
    Step step{.name = "paint", .output = archive_, .layer = Layer::splat};
    step.check = [rules] { painting::check_data(*rules); };
    step.inputs = [rules, archive = archive_, sources = sources_,
                   ground = ground_hash_]() -> std::optional<uint64_t> {
      uint64_t hash = hash_number(rules->fingerprint, terrain_fingerprint(archive, Layer::height));
      hash = hash_text(fmt::format("{}{}{}", encode_splat_details(rules->layers),
                                   encode_instance_details(rules->kinds), rules->instance_limit),
                       hash);
      for (const SourceRecord& record : painting::data_records(*rules))
        hash = hash_text(record.path + record.fingerprint, hash);
      const auto by_material = [](const auto& rule) {
        return rule.conditions.material.has_value();
      };
      if (std::ranges::any_of(rules->paint, by_material) ||
          std::ranges::any_of(rules->scatter, by_material)) {
        return with_ground(sources, hash_number(ground, hash));
      }
      return hash;
    };
    step.run = [rules, archive = archive_,
                meshes = painting::MeshChoice{sources_, source_options_}](const RunOptions& run) {
      return painting::paint_terrain(archive, *rules, meshes, run);
    };
    add(std::move(step), file_);
  }

  /// A step that lays the chosen features on a terrain.
  static Step feature_step(const Setting& table, const painting::FeatureChoice& choice,
                           const fs::path& terrain, Layer layer) {
    Step step{.origin = table.origin};
    step.check = [choice] { painting::check_choices(std::array{&choice}); };
    step.inputs = [hash = painting::fingerprint(choice, table.fingerprint()),
                   path = choice.source.path, terrain, layer] {
      return with_file(path, hash_number(terrain_fingerprint(terrain, layer), hash));
    };
    return step;
  }

  painting::FeatureChoice select(TableReader& reader) {
    painting::FeatureChoice choice;
    choice.source.origin = reader.table().origin;
    data_.select(reader, choice);
    return choice;
  }

  void plan_polygons(const Setting& table) {
    TableReader reader(table);
    const painting::FeatureChoice choice = select(reader);
    PolygonOptions options{.where = choice.where, .source_crs = choice.source.crs};
    if (!choice.layer.empty()) options.layers = {choice.layer};
    read_polygon_options(reader, options);
    // Polygon tiles are for Cesium first, so they lie on the mesh where there is one.
    options.terrain = cooked_.empty() ? archive_ : cooked_;
    Step step =
        feature_step(table, choice, options.terrain, cooked_.empty() ? Layer::height : Layer::mesh);
    step.name = "polygons";
    step.layer = Layer::polygons;
    step.output = options.terrain;
    reader.read("output", step.output);
    reader.finish({"source"});
    step.run = [options, path = choice.source.path, output = step.output](const RunOptions& run) {
      return polygons({path}, output, options, run);
    };
    add(std::move(step), table);
  }

  void plan_drape(const Setting& table) {
    TableReader reader(table);
    const painting::FeatureChoice choice = select(reader);
    DrapeOptions options{.where = choice.where, .source_crs = choice.source.crs};
    if (!choice.layer.empty()) options.layers = {choice.layer};
    if (choice.width > 0) options.width = choice.width;
    // The drape's own width is for every line.
    if (table.find("width") == nullptr) {
      options.width_from = choice.width_from;
      options.widths = choice.widths;
    }
    read_drape_options(reader, options);
    std::string name;
    fs::path output;
    reader.read("name", name);
    reader.read("output", output);
    reader.finish({"name", "source"});
    if (name.empty() || name.starts_with('.') ||
        name.find_first_of("/\\:*?\"<>|") != std::string::npos) {
      table.find("name")->refuse("a drape's name must do as a file's name");
    }
    drapes_.emplace_back(name, recipe_.work / (name + ".gpkg"));
    for (const fs::path& file : {has_engine_ ? drapes_.back().second : "", output}) {
      if (file.empty()) continue;
      Step step = feature_step(table, choice, surface(), surface_layer());
      step.name = "drape " + name;
      step.output = file;
      step.run = [options, terrain = surface(), path = choice.source.path,
                  file](const RunOptions& run) { return drape(terrain, path, file, options, run); };
      add(std::move(step), table);
    }
    if (output.empty() && !has_engine_) {
      table.refuse(R"(this drape needs an "output", since no engine export takes it)");
    }
  }

  [[nodiscard]] std::vector<std::string> drapes_for(TableReader& reader) const {
    std::vector<std::string> names;
    std::vector<std::string> files;
    for (const auto& [name, file] : drapes_) {
      names.push_back(name);
      files.push_back(file.string());
    }
    if (reader.take("drapes") == nullptr) return files;
    std::vector<std::string> chosen;
    for (const Setting& name : reader.each("drapes"))
      chosen.push_back(files[name.choice("drape", names)]);
    return chosen;
  }

  void plan_export(const Setting& table) {
    TableReader reader(table);
    ExportOptions options;
    read_export_options(reader, options);
    const std::string& target = table.find("to")->text();
    Step step{.name = "export " + target, .origin = table.origin};
    reader.read("output", step.output);
    if (is_engine(options.to)) options.engine.features = drapes_for(reader);
    reader.finish({"output"});

    const bool of_heightfield = is_engine(options.to) || options.to == ExportTarget::geotiff ||
                                (options.to == ExportTarget::terrain_rgb && bakes_);
    const fs::path terrain = of_heightfield ? archive_ : cooked_;
    if (terrain.empty()) table.refuse(target + " is made from mesh tiles. Add a [cook] table");
    const int drawn = most_drawn_layers(options.to, options.engine);
    if (is_engine(options.to) && layer_count_ > drawn) {
      table.refuse(
          fmt::format("the rules have {} layers, but {} draws at most {}. Use fewer, or raise "
                      "max_layers if your material can draw them",
                      layer_count_, target, drawn));
    }
    std::optional<Layer> only;
    if (!is_engine(options.to) && options.to != ExportTarget::cesium &&
        options.to != ExportTarget::tiles_3d) {
      only = of_heightfield ? Layer::height : Layer::mesh;
    }
    std::vector<std::string> files = options.engine.features;
    if (is_engine(options.to)) files.insert(files.end(), textures_.begin(), textures_.end());
    step.inputs = [hash = table.fingerprint(), terrain, only, files] {
      uint64_t all = hash_number(terrain_fingerprint(terrain, only), hash);
      for (const std::string& file : files) all = with_file(file, hash_text(file, all));
      return all;
    };
    step.run = [terrain, options, output = step.output](const RunOptions& run) {
      return export_terrain(terrain, output, options, run);
    };
    add(std::move(step), table);
  }

  const Setting& file_;
  DataNames data_;
  Recipe recipe_;
  fs::path archive_;
  /// Empty if nothing is cooked.
  fs::path cooked_;
  bool bakes_ = false;
  bool has_engine_ = false;
  int layer_count_ = 0;
  /// The layers' files, which engine exports copy.
  std::vector<std::string> textures_;
  std::vector<std::string> sources_;
  SourceOptions source_options_;
  uint64_t ground_hash_ = 0;
  std::function<void()> check_ground_;
  /// Each one's name, and its file for the engine exports.
  std::vector<std::pair<std::string, fs::path>> drapes_;
};

}  // namespace

Recipe plan_recipe(const Setting& file, const std::string& name, const Fetching& fetching) {
  return RecipePlanner(file, name, fetching).plan();
}

}  // namespace talus::recipes
