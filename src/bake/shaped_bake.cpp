#include "bake/shaped_bake.h"

#include "bake/bake_heightfield.h"
#include "bake/bake_plan.h"
#include "core/platform.h"
#include "inputs/crs/crs_options.h"
#include "sources/stack/source_list.h"
#include "world/meshes/world_layer.h"

namespace talus {
namespace {

/// The bake itself reports on the sources.
BakePlan quiet_plan(const std::vector<std::string>& sources, const BakeOptions& given,
                    const RunOptions& run) {
  Summary unused;
  const BakeOptions options = settled(given);
  std::vector<SourceFile> files = list_sources(sources, unused);
  give_settings(files, options.source, unused);
  return plan_bake(files, options, run, unused);
}

double finest_detail(const SourceStack& stack) {
  double finest = INFINITY;
  for (const StackedSource& source : stack.sources()) finest = std::min(finest, source.detail());
  return finest;
}

/// Samples between those of coarse sources would tell the solver nothing more.
std::optional<double> survey_spacing(const BakePlan& plan, bool has_margin) {
  constexpr double coarsest = 8;
  constexpr double finest_in_margin = 2;
  const glm::dvec2 own = plan.layout.spacing;
  double useful = std::min(coarsest, finest_detail(plan.stack));
  if (has_margin) useful = std::max(useful, finest_in_margin);
  const double times = std::max(std::floor(useful / own.x), 1.0);
  return own.x == own.y || times > 1 ? std::optional(times * own.x) : std::nullopt;
}

}  // namespace

ShapedBake::ShapedBake(std::vector<std::string> sources, BakeOptions options, WorldRules rules,
                       std::filesystem::path unshaped)
    : sources_(std::move(sources)),
      options_(std::move(options)),
      rules_(std::move(rules)),
      unshaped_(std::move(unshaped)) {}

ShapedBake::~ShapedBake() = default;

Summary ShapedBake::plan(const RunOptions& run) {
  Summary summary;
  if (plan_) {
    for (const auto& [input, state] : opened_) InputLog::add(input, state);
    return summary;
  }
  const InputLog log;
  const BakePlan whole = quiet_plan(sources_, options_, run);
  const auto has_lines = [](const FeatureChoice* choice) {
    return choice->take != FeatureChoice::Take::areas;
  };
  const bool has_margin = whole.stack.area() && std::ranges::any_of(rules_.choices(), has_lines);

  BakeOptions survey = options_;
  survey.crs = whole.stack.crs();
  survey.spacing = survey_spacing(whole, has_margin);
  survey.keep_holes = false;
  survey.source.around.reset();
  survey.source.size = 0;
  const Box2 own = whole.layout.extent().grown(survey.spacing.value_or(whole.layout.spacing.x));
  Box2& bounds = survey.source.bounds.emplace(own);
  if (has_margin) {
    bounds = whole.layout.extent().grown(world_margin);
    bounds = quiet_plan(sources_, survey, run).stack.extent();
    bounds.add(own);
  }
  const uint64_t own_hash = hash_value(own);
  RunOptions in_scratch = run;
  in_scratch.force = true;
  bake_heightfield(sources_, unshaped_, survey, in_scratch,
                   {.fingerprint = [own_hash](const Box2& /*box*/) { return own_hash; },
                    .invents_only_in = own});

  // The solver's few large arrays cannot reuse what the bake has freed, nor the bake theirs.
  platform::release_freed_memory();
  const Terrain ground = Terrain::open(unshaped_, {.cache_bytes = planning_cache(run)});
  plan_ = std::make_unique<WorldPlan>(rules_, ground, whole.layout, finest_detail(whole.stack),
                                      summary, run);
  platform::release_freed_memory();
  opened_ = log.inputs();
  return summary;
}

Summary ShapedBake::bake(const std::filesystem::path& archive, const RunOptions& run) {
  const Summary planned = plan(run);
  const ShapedGround& ground = plan_->ground;
  const HeightEdit edit{
      .margin = plan_->spacing,
      .fingerprint =
          [&](const Box2& box) { return ground.fingerprint(box.grown(2 * plan_->spacing)); },
      .apply = [&](const SampleWindow& window,
                   Grid<float>& heights) { return ground.apply(window, heights); }};
  Summary summary = bake_heightfield(sources_, archive, options_, run, edit);
  summary.merge(planned);
  return summary;
}

Summary ShapedBake::build(const std::filesystem::path& archive, const RunOptions& run) {
  const InputLog opened;
  Summary summary = plan(run);
  summary.merge(build_world(*plan_, archive, opened, run));
  plan_.reset();
  return summary;
}

}  // namespace talus
