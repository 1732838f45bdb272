#include "recipe/steps/scene_steps.h"

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/with_origin.h"
#include "inputs/files/input_state.h"
#include "recipe/steps/options.h"
#include "vectors/figures/figure_set.h"

namespace talus::recipes {
namespace {

void require_present(const std::string& source, const std::string& origin) {
  std::error_code absent;
  if (!is_remote(source) && !is_remote_file(source) && !std::filesystem::exists(source, absent))
    fail("{}: {}: no such file.", origin, source);
}

}  // namespace

std::vector<Step> imagery_steps(const Setting& table, const DataNames& data,
                                std::span<const std::filesystem::path> archives) {
  TableReader reader(table);
  ImageryWork work;
  uint64_t hash = table.fingerprint();
  for (const Setting& source : reader.each("sources")) {
    work.pictures.push_back(data.locate(source));
    hash = hash_text(work.pictures.back(), hash);
  }
  std::filesystem::path own_output;
  reader.read("output", own_output);
  read_options(reader, "imagery", table_of(work.options), data);
  reader.finish({"sources"});
  if (work.pictures.empty()) table.refuse(R"(imagery needs "sources")");
  if (!own_output.empty()) archives = {&own_output, 1};
  if (archives.empty())
    table.refuse(R"(imagery needs an "output", since the ground is in no archive)");

  std::vector<Step> steps;
  for (const std::filesystem::path& output : archives) {
    Step& step = steps.emplace_back(Step{.name = steps.empty() ? "imagery" : "imagery of cook",
                                         .origin = table.origin,
                                         .output = output,
                                         .job = "imagery",
                                         .layer = Layer::imagery,
                                         .work = work});
    step.check = [pictures = work.pictures, origin = table.origin] {
      for (const std::string& picture : pictures) require_present(picture, origin);
    };
    // The tiles follow the ground's CRS and extent.
    step.settings = [hash, output] {
      return is_archive_path(output) ? hash_number(ground_fingerprint(output), hash) : hash;
    };
  }
  return steps;
}

Step buildings_step(const Setting& table, const BuildingTable& buildings,
                    const std::filesystem::path& archive) {
  const FeatureChoice& choice = buildings.features;
  Step step{.name = "buildings",
            .origin = table.origin,
            .output = archive,
            .job = "buildings",
            .layer = Layer::buildings,
            .work = BuildingWork{choice.source.path, buildings.options}};
  if (!buildings.is_model) step.check = [choice] { check_choices(std::array{&choice}); };
  step.settings = [hash = choice_fingerprint(choice, table.fingerprint()), archive] {
    return hash_number(ground_fingerprint(archive), hash);
  };
  return step;
}

}  // namespace talus::recipes
