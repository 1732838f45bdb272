#include "recipe/steps/recipe.h"

#include <fmt/core.h>

#include <algorithm>

#include "archive/open_store.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/output_name.h"
#include "core/with_origin.h"
#include "export/engines/engine_limits.h"
#include "export/targets.h"
#include "formats/instance_tile.h"
#include "formats/layer_kinds.h"
#include "formats/splat_tile.h"
#include "imagery/tiling/web_output.h"
#include "paint/paint_terrain.h"
#include "recipe/rules/rules_file.h"
#include "recipe/steps/options.h"
#include "recipe/steps/scene_steps.h"
#include "recipe/steps/world_tables.h"
#include "sources/catalogue.h"
#include "store/staleness.h"
#include "vectors/figures/figure_set.h"

namespace talus::recipes {
namespace {

namespace fs = std::filesystem;

/// A search of a folder leaves out what talus wrote there. This finds an output that was named as a
/// source, or that has no manifest.
void require_no_output(std::span<const SourceFile> files, std::span<const fs::path> outputs) {
  for (const SourceFile& file : files) {
    if (std::ranges::count(outputs, resolved_path(file.path)) == 0) continue;
    fail(
        "{}: is both ground and an output of this recipe. Give the output another name, or move "
        "the file away.",
        file.path);
  }
}

/// Whether a browser or another 3D client will load the export.
bool is_for_web(ExportTarget target) {
  return target == ExportTarget::cesium || target == ExportTarget::tiles_3d;
}

/// Finds a name that a step would refuse, before any step has run.
void check_output_name(const Step& step) {
  if (const auto* work = std::get_if<ExportWork>(&step.work)) {
    require_name_for(work->options.to, step.output);
  } else if (step.layer == Layer::mesh || step.layer == Layer::polygons) {
    require_fitting_name(
        step.output, {NameKind::archive},
        "this step writes a .talus archive or a folder, and other files come from an [[export]]");
  } else if (std::holds_alternative<ImageryWork>(step.work)) {
    imaging::require_imagery_name(step.output);
  }
}

/// Whether an [[export]] writes the CesiumJS page.
bool is_site(const Setting& table) {
  const Setting* site = table.find("site");
  return read_export_target(table) == ExportTarget::cesium && site != nullptr && site->flag();
}

class RecipePlanner {
 public:
  RecipePlanner(const Setting& file, const std::string& name, Downloads* downloads)
      : file_(file), data_(downloads), archive_(file.folder / (name + ".talus")) {}

  Recipe plan() {
    TableReader reader(file_);
    for (const char* key :
         {"ground", "area", "repair", "bake", "cook", "imagery", "polygons", "drape", "export"})
      reader.take(key);
    for (const char* key : world_tables) reader.take(key);
    reader.read("archive", archive_);
    painting::Rules rules = read_rules(reader, data_);
    reader.finish({"ground"});
    if (!is_archive_path(archive_))
      file_.find("archive")->refuse(R"(the archive's name must end in ".talus")");
    recipe_.work = archive_.parent_path() / ("." + archive_.stem().string() + ".build");

    std::vector<ExportTarget> targets;
    std::ranges::transform(reader.each("export"), std::back_inserter(targets), read_export_target);
    has_engine_ = std::ranges::any_of(targets, is_engine);
    takes_drapes_ = has_engine_ || std::ranges::any_of(reader.each("export"), is_site);
    plan_ground(*file_.find("ground"));
    auto [world, buildings] = read_world_tables(reader, data_);
    const bool is_shaped = !world.empty();
    const bool paints = has_rules(file_) || has_engine_ || world.builds();
    bakes_ = paints || std::ranges::count(targets, ExportTarget::geotiff) > 0 ||
             file_.find("bake") != nullptr || is_shaped || file_.find("cook") == nullptr;
    if (bakes_) plan_bake(std::move(world));
    // A cook that follows the shaped ground takes its paint too.
    const Setting* cook = file_.find("cook");
    const Setting* shaped = cook != nullptr ? cook->find("shaped") : nullptr;
    const bool follows = is_shaped && (shaped == nullptr || shaped->flag());
    if (cook != nullptr && !follows) plan_cook(*cook, {});
    if (paints) plan_paint(std::move(rules));
    if (cook != nullptr && follows) plan_cook(*cook, plan_shaped_source(*cook, paints));
    const bool for_web = std::ranges::any_of(targets, is_for_web);
    if (const Setting* table = file_.find("imagery")) {
      if (for_web && table->find("output") == nullptr) std::ignore = web_archive(*table);
      for (Step& step : imagery_steps(*table, data_, archives())) add(std::move(step), *table);
    }
    if (buildings && (buildings->is_model || for_web)) {
      const Setting& table = *file_.find("buildings");
      add(buildings_step(table, *buildings, web_archive(table)), table);
    }
    for (const Setting& table : reader.each("polygons")) plan_polygons(table);
    for (const Setting& table : reader.each("drape")) plan_drape(table);
    for (const Setting& table : reader.each("export")) plan_export(table);
    return std::move(recipe_);
  }

 private:
  /// The terrain that drapes lie on.
  [[nodiscard]] const fs::path& surface() const { return bakes_ ? archive_ : cooked_; }

  /// The heightfield's archive and then the cook's, as far as the recipe makes them.
  [[nodiscard]] std::vector<fs::path> archives() const {
    std::vector<fs::path> all;
    if (bakes_) all.push_back(archive_);
    if (is_archive_path(cooked_) && !(bakes_ && cooked_ == archive_)) all.push_back(cooked_);
    return all;
  }

  void add(Step step, const Setting& table) {
    with_origin(table.origin, [&step] { check_output_name(step); });
    for (const Step& other : recipe_.steps) {
      const bool shares_archive =
          is_archive_path(step.output) && step.layer && other.layer && step.layer != other.layer;
      if (other.output / "" != step.output / "" || shares_archive) continue;
      table.refuse(fmt::format(R"({} is also written by "{}". Give each its own output)",
                               step.output.string(), other.name));
    }
    outputs_->push_back(resolved_path(step.output));
    recipe_.steps.push_back(std::move(step));
  }

  void plan_ground(const Setting& table) {
    TableReader reader(table);
    std::vector<std::pair<std::string, std::string>> named;
    for (const Setting& source : reader.each("sources")) {
      const std::string path = read_ground_source(source, data_, source_options_);
      if (std::ranges::count(sources_, path) > 0 &&
          std::ranges::count(source_options_.for_sources, path,
                             [](const auto& given) { return given.first; }) > 0) {
        source.refuse("this source is named twice, and can have only one set of settings");
      }
      sources_.push_back(path);
      named.emplace_back(source.origin, sources_.back());
    }
    SampleOptions sample;
    read_options(reader, "ground", table_of(sample), data_);
    const bool has_sample = table.find("sample") != nullptr;
    read_source_options(reader, file_, data_, source_options_);
    if (sources_.empty() && !has_sample) table.refuse(R"(ground needs "sources")");
    for (const char* key : {"ground", "area", "repair"}) {
      if (const Setting* part = file_.find(key)) ground_hash_ = part->fingerprint(ground_hash_);
    }
    // A name in [data] may have come to mean another file.
    for (const std::string& source : sources_) ground_hash_ = hash_text(source, ground_hash_);
    check_ground_ = [named, outputs = outputs_] {
      Summary unused;
      for (const auto& source : named) {
        if (is_remote(source.second)) continue;
        with_origin(source.first, [&] {
          require_no_output(list_sources({&source.second, 1}, unused), *outputs);
        });
      }
    };
    if (!has_sample) return;
    const fs::path output = recipe_.work / "sample.tif";
    sources_.push_back(output.string());
    add({.name = "sample",
         .origin = table.origin,
         .output = output,
         .job = "sample",
         .settings = [size = sample.size] { return hash_number(size); },
         .work = SampleWork{sample}},
        table);
  }

  void plan_bake(WorldRules world) {
    BakeOptions options{.source = source_options_};
    uint64_t hash = ground_hash_;
    if (const Setting* table = file_.find("bake")) {
      TableReader reader(*table);
      read_options(reader, "bake", table_of(options), data_);
      reader.finish();
      hash = table->fingerprint(hash);
    }
    for (const char* key : world_tables) {
      if (const Setting* table = file_.find(key)) hash = table->fingerprint(hash);
    }
    for (const FeatureChoice* choice : world.choices()) hash = choice_fingerprint(*choice, hash);
    Step step{.name = "bake", .output = archive_, .layer = Layer::height};
    step.check = [world, check_ground = check_ground_] {
      check_ground();
      check_choices(world.choices());
    };
    step.settings = [hash] { return hash; };
    step.work = BakeWork{sources_, options};
    if (world.empty()) return add(std::move(step), file_);

    const auto shapes_roads = [](const ShapeRule& rule) {
      return rule.features.take == FeatureChoice::Take::lines && !rule.downhill;
    };
    const bool has_layer = world.builds() || std::ranges::any_of(world.shapes, shapes_roads);
    const auto bake = std::make_shared<ShapedBake>(sources_, options, std::move(world),
                                                   recipe_.work / "unshaped.talus");
    step.work = ShapedBakeWork{bake};
    add(std::move(step), file_);
    if (!has_layer) return;
    add({.name = "world",
         .output = archive_,
         .layer = Layer::world,
         .settings =
             [hash, archive = archive_] {
               return hash_number(terrain_fingerprint(archive, Layer::height), hash);
             },
         .work = WorldWork{bake}},
        file_);
  }

  /// The shaped heightfield becomes a raster, which is a source like any other.
  ShapedCookWork plan_shaped_source(const Setting& cook, bool is_painted) {
    const fs::path raster = recipe_.work / "shaped.tif";
    add({.name = "shaped ground",
         .origin = cook.origin,
         .output = raster,
         .job = export_job(ExportTarget::geotiff),
         .settings = [archive = archive_] { return terrain_fingerprint(archive, Layer::height); },
         .work =
             ExportWork{archive_, {.to = ExportTarget::geotiff, .engine = {.whole_ground = true}}}},
        cook);
    return {{}, archive_, raster, is_painted};
  }

  void plan_cook(const Setting& table, std::optional<ShapedCookWork> follows) {
    TableReader reader(table);
    CookOptions options{.source = source_options_};
    cooked_ = archive_;
    if (const Setting* shaped = reader.take("shaped")) std::ignore = shaped->flag();
    reader.read("output", cooked_);
    read_options(reader, "cook", table_of(options), data_);
    reader.finish();
    if (bakes_ && cooked_ == archive_) {
      if (options.frame == Frame::globe)
        table.refuse(R"(a globe cannot share the heightfield's archive. Give cook an "output")");
      options.frame = Frame::local;
    }
    Step step{.name = "cook",
              .origin = table.origin,
              .output = cooked_,
              .job = "cook",
              .layer = Layer::mesh,
              .check = check_ground_};
    step.settings = [hash = hash_text(options.water, table.fingerprint(ground_hash_)),
                     painted = follows && follows->is_painted ? archive_ : ""] {
      return painted.empty() ? hash : hash_number(terrain_fingerprint(painted, Layer::splat), hash);
    };
    if (follows) follows->plain = {sources_, options};
    step.work = follows ? Work(*follows) : CookWork{sources_, options};
    add(std::move(step), table);
  }

  void plan_paint(painting::Rules read) {
    layer_count_ = static_cast<int>(std::ranges::count_if(read.layers, [&](const Material& layer) {
      return std::ranges::count(read.layers, stand_in_layer(layer.name), &Material::name) == 0;
    }));
    const auto rules = std::make_shared<const painting::Rules>(std::move(read));
    Step step{.name = "paint", .output = archive_, .layer = Layer::splat};
    step.check = [rules] { painting::check_data(*rules); };
    step.settings = [rules, archive = archive_, ground = ground_hash_] {
      uint64_t hash = hash_number(rules->fingerprint + terrain_fingerprint(archive, Layer::world),
                                  terrain_fingerprint(archive, Layer::height));
      hash = hash_text(fmt::format("{}{}{}", encode_splat_details(rules->layers),
                                   encode_instance_details(rules->kinds), rules->instance_limit),
                       hash);
      for (const std::string& path : painting::data_paths(*rules)) hash = hash_text(path, hash);
      const auto by_material = [](const auto& rule) {
        return rule.conditions.material.has_value();
      };
      if (std::ranges::any_of(rules->paint, by_material) ||
          std::ranges::any_of(rules->scatter, by_material)) {
        return hash_number(ground, hash);
      }
      return hash;
    };
    step.work = PaintWork{rules, {sources_, source_options_}};
    add(std::move(step), file_);
  }

  /// The terrain that the web exports show, for a table whose layer must go into it.
  [[nodiscard]] const fs::path& web_archive(const Setting& table) const {
    const fs::path& terrain = cooked_.empty() ? archive_ : cooked_;
    if (!is_archive_path(terrain))
      table.refuse(R"(this layer needs an archive, so the cook's "output" must end in ".talus")");
    return terrain;
  }

  /// A step that lays the chosen features on a terrain.
  static Step feature_step(const Setting& table, const FeatureChoice& choice,
                           const fs::path& terrain) {
    Step step{.origin = table.origin};
    step.check = [choice] { check_choices(std::array{&choice}); };
    step.settings = [hash = choice_fingerprint(choice, table.fingerprint()), terrain] {
      const uint64_t spans =
          is_archive_path(terrain) ? terrain_fingerprint(terrain, Layer::world) : 0;
      return hash_number(ground_fingerprint(terrain) + spans, hash);
    };
    return step;
  }

  FeatureChoice select(TableReader& reader) {
    FeatureChoice choice;
    choice.source.origin = reader.table().origin;
    data_.select(reader, choice);
    return choice;
  }

  void plan_polygons(const Setting& table) {
    TableReader reader(table);
    const FeatureChoice choice = select(reader);
    PolygonOptions options{
        .where = choice.where, .source_crs = choice.source.crs, .encoding = choice.source.encoding};
    if (!choice.layer.empty()) options.layers = {choice.layer};
    read_options(reader, "polygons", table_of(options), data_);
    if (options.bounds && options.bounds->empty())
      table.find("bounds")->refuse("bounds are [west, south, east, north]");
    // Polygon tiles are for Cesium first, so they lie on the mesh where there is one.
    options.terrain = cooked_.empty() ? archive_ : cooked_;
    Step step = feature_step(table, choice, options.terrain);
    step.name = step.job = "polygons";
    step.layer = Layer::polygons;
    step.output = options.terrain;
    reader.read("output", step.output);
    reader.finish({"source"});
    step.work = PolygonWork{choice.source.path, step.output, options};
    if (!is_archive_path(step.output) && step.output / "" == cooked_ / "")
      step.output /= polygons_folder;
    add(std::move(step), table);
  }

  void plan_drape(const Setting& table) {
    TableReader reader(table);
    const FeatureChoice choice = select(reader);
    DrapeOptions options{
        .where = choice.where, .source_crs = choice.source.crs, .encoding = choice.source.encoding};
    if (!choice.layer.empty()) options.layers = {choice.layer};
    if (choice.width > 0) options.width = choice.width;
    // The drape's own width is for every line.
    if (table.find("width") == nullptr) {
      options.width_from = choice.width_from;
      options.widths = choice.widths;
    }
    read_options(reader, "drape", table_of(options), data_);
    if (choice.is_network && !options.span)
      options.where = "(" + options.where + ") AND NOT tunnel";
    if (!options.widths.empty() && options.width_from.empty())
      table.refuse(R"(widths needs "width_from", the attribute that it looks up)");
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
    for (const fs::path& file : {takes_drapes_ ? drapes_.back().second : "", output}) {
      if (file.empty()) continue;
      Step step = feature_step(table, choice, surface());
      step.name = "drape " + name;
      step.job = "drape";
      step.output = file;
      step.work = DrapeWork{surface(), choice.source.path, options};
      add(std::move(step), table);
    }
    if (output.empty() && !takes_drapes_) {
      table.refuse(R"(this drape needs an "output", since no engine export or site takes it)");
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
    ExportOptions options = read_export_options(reader, data_);
    const std::string target = target_name(options.to);
    Step step{.name = "export " + target, .origin = table.origin, .job = export_job(options.to)};
    reader.read("output", step.output);
    step.check = [files = options.engine.features, origin = table.origin, outputs = outputs_] {
      for (const std::string& file : files) {
        std::error_code absent;
        if (!fs::exists(file, absent) && std::ranges::count(*outputs, resolved_path(file)) == 0)
          fail("{}: {}: no such file.", origin, file);
      }
    };
    if (is_engine(options.to) || is_site(table)) {
      const std::vector<std::string> drapes = drapes_for(reader);
      if (!drapes.empty() && !options.engine.encoding.empty()) {
        table.find("encoding")
            ->refuse(
                R"(the recipe's drapes are UTF-8, so "encoding" needs drapes = []. Or save the features as UTF-8)");
      }
      std::ranges::copy(drapes, std::back_inserter(options.engine.features));
    }
    reader.finish({"output"});

    const bool of_heightfield =
        is_engine(options.to) || options.to == ExportTarget::geotiff ||
        ((options.to == ExportTarget::terrain_rgb || options.to == ExportTarget::runtime) &&
         bakes_) ||
        (cooked_.empty() && (options.to == ExportTarget::tiles_3d || is_site(table)));
    const fs::path terrain = of_heightfield ? archive_ : cooked_;
    if (terrain.empty()) table.refuse(target + " is made from mesh tiles. Add a [cook] table");
    const int drawn = most_drawn_layers(options.to, options.engine);
    if (is_engine(options.to) && layer_count_ > drawn) {
      table.refuse(
          fmt::format("the rules have {} layers, but {} draws at most {}. Use fewer, or raise "
                      "max_layers if your material can draw them",
                      layer_count_, target, drawn));
    }
    const bool ground_only =
        !is_engine(options.to) && !is_for_web(options.to) && options.to != ExportTarget::runtime;
    uint64_t hash = table.fingerprint();
    for (const std::string& file : options.engine.features) hash = hash_text(file, hash);
    step.settings = [hash, terrain, ground_only] {
      return hash_number(ground_only ? ground_fingerprint(terrain) : terrain_fingerprint(terrain),
                         hash);
    };
    step.work = ExportWork{terrain, options};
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
  bool takes_drapes_ = false;
  int layer_count_ = 0;
  std::vector<std::string> sources_;
  SourceOptions source_options_;
  /// Those of all steps, for checks that are made once all are planned.
  std::shared_ptr<std::vector<fs::path>> outputs_ = std::make_shared<std::vector<fs::path>>();
  uint64_t ground_hash_ = 0;
  std::function<void()> check_ground_;
  /// Each one's name, and its file for the exports that take it.
  std::vector<std::pair<std::string, fs::path>> drapes_;
};

}  // namespace

Recipe plan_recipe(const Setting& file, const std::string& name, Downloads* downloads) {
  return RecipePlanner(file, name, downloads).plan();
}

}  // namespace talus::recipes
