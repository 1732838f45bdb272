#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <list>
#include "archive/open_store.h"
#include "core/cache.h"
#include "core/hash.h"
#include "core/option_text.h"
#include "core/remarks.h"
#include "core/text.h"
#include "inputs/files/terrain_location.h"
#include "scene_arguments.h"
#include "sources/stack/source_list.h"
#include "talus/bake/drape.h"
#include "talus/jobs/bake.h"
#include "talus/jobs/cook.h"

namespace talus::cli {
namespace {

/// The jobs themselves see whether the source or its options have changed since the last time.
std::filesystem::path make_in_cache(const std::string& source, const SceneArguments& scene,
                                    std::list<cache::Entry>& held, RunOptions run,
                                    Summary& summary) {
  const std::vector<std::string> sources{source};
  Summary listing;
  const std::vector<SourceFile> files = list_sources(sources, listing);
  const bool baked = !scene.frame && sources_of_kind(files, SourceKind::mesh).empty();
  const Frame frame = scene.frame.value_or(Frame::local);
  const uint64_t id = hash_text(std::filesystem::absolute(source).string(),
                                hash_text(baked ? "baked" : to_string(frame)));
  std::filesystem::path archive = held.emplace_back(cache::Kind::view, id).folder() / "view.talus";
  run.force = true;
  const SourceOptions options = options_for_files(scene.source, files);
  pass_on_remarks(baked ? bake(sources, archive, {.source = options}, run)
                        : cook(sources, archive, {.frame = frame, .source = options}, run),
                  summary);
  summary.note(fmt::format("{} is {} in {}", source, baked ? "baked" : "cooked", archive.string()));
  return archive;
}

glm::dvec3 offset_in(const std::string& text) {
  try {
    const std::vector<double> offset = parse_numbers(text, 3);
    return {offset[0], offset[1], offset[2]};
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

void drape_roads(const Terrain& terrain, const std::string& vector, ViewerOptions& options,
                 const RunOptions& run, Summary& summary) {
  constexpr double tolerance = 0.1;
  DrapeOptions drape{.tolerance = tolerance, .span = true, .outlines = true};
  const std::string name = lower_case(std::filesystem::path(vector).filename().string());
  if (name.find(".osm") != std::string::npos || name.ends_with(".pbf")) {
    drape.layers = {"lines"};
    drape.where =
        "highway IS NOT NULL OR waterway IS NOT NULL OR other_tags LIKE '%\"railway\"=>%'";
  }
  const size_t before = options.roads.size();
  const auto take = [&](DrapedFeature&& feature) {
    if (!feature.lines.empty()) options.roads.push_back(std::move(feature));
  };
  pass_on_remarks(drape_features(terrain, vector, drape, take, run), summary);
  summary.count("roads", static_cast<int64_t>(options.roads.size() - before));
}

}  // namespace

std::vector<Terrain> open_scene(const SceneArguments& scene, ViewerOptions& options,
                                const RunOptions& run, Summary& summary) {
  if (scene.eye.has_value() != scene.look.has_value())
    throw UsageError("--eye and --look go together");
  if (scene.offsets.size() > scene.terrains.size())
    throw UsageError("--offset is given more often than there are terrains");
  check_usage(scene);
  if (scene.eye && scene.look) options.camera = CameraPose{*scene.eye, *scene.look};
  if (run.memory > 0) options.cache_bytes = std::min(options.cache_bytes, run.memory / 4);
  options.polygons.assign(scene.polygons.begin(), scene.polygons.end());

  // An archive that is open can be read to the end, whatever becomes of its file.
  std::list<cache::Entry> held_until_open;
  std::vector<Terrain> terrains;
  for (const std::string& argument : scene.terrains) {
    Placement placement{.scale = {1, 1, scene.exaggeration}};
    if (terrains.size() < scene.offsets.size())
      placement.offset = offset_in(scene.offsets[terrains.size()]);
    std::shared_ptr<const TileStore> store = open_published_terrain(argument);
    if (!store) {
      const std::filesystem::path path = argument;
      const bool is_made = is_archive_path(path) || std::filesystem::exists(path / "layer.json");
      store = open_store(is_made ? path
                                 : make_in_cache(argument, scene, held_until_open, run, summary));
    }
    terrains.push_back(Terrain::open(store, {.surface = scene.surface}).placed(placement));
  }
  for (const std::string& vector : scene.roads) {
    for (const Terrain& terrain : terrains) drape_roads(terrain, vector, options, run, summary);
  }
  return terrains;
}

}  // namespace talus::cli
