#include "talus/jobs/build.h"

#include <chrono>
#include <cmath>

#include "archive/hash.h"
#include "bake/paint/with_origin.h"
#include "core/fail.h"
#include "core/platform.h"
#include "core/progress.h"
#include "core/remarks.h"
#include "jobs/recipe/left_over_layers.h"
#include "jobs/recipe/recipe.h"
#include "jobs/rules/download.h"
#include "sources/gdal_session.h"
#include "talus/core/version.h"

namespace talus {
namespace {

void check_steps(const recipes::Recipe& recipe) {
  for (const recipes::Step& step : recipe.steps) {
    if (step.check) step.check();
  }
}

Summary row_for_step(const recipes::Step& step, const char* status) {
  Summary row;
  row.set("step", step.name);
  row.set("status", std::string(status));
  std::error_code ignored;
  const std::string near = std::filesystem::proximate(step.output, ignored).string();
  row.set("output", near.empty() || near.starts_with("..") ? step.output.string() : near);
  return row;
}

Summary run_step(const recipes::Step& step, const RunOptions& run) {
  RunOptions labelled = run;
  if (run.progress) {
    labelled.progress = [&](std::string_view stage, double done) {
      run.progress(fmt::format("{}: {}", step.name, stage), done);
    };
  }
  const auto work = [&] { return step.run(labelled); };
  return step.origin.empty() ? work() : painting::with_origin(step.origin, work);
}

/// Adds a step's facts under its name, as "export_unreal_lowest_m", with its notes and warnings.
void add_step_report(const recipes::Step& step, const Summary& report, Summary& summary) {
  std::string prefix = step.name + "_";
  for (char& letter : prefix) letter = letter == ' ' || letter == '-' ? '_' : letter;
  for (const Summary::Fact& fact : report.facts()) {
    if (fact.key != "output") summary.set(prefix + fact.key, fact.value);
  }
  pass_on_remarks(report, summary);
}

Summary::Table run_steps(const recipes::Recipe& recipe, bool refresh, Summary& summary,
                         const RunOptions& run) {
  std::error_code error;
  std::filesystem::create_directories(recipe.work, error);
  if (error) fail("{}: cannot be made: {}.", recipe.work.string(), error.message());
  const auto lock = platform::FileLock::try_lock(recipe.work / "lock");
  if (!lock)
    fail("{}: another talus build is using it. Wait for that to end.", recipe.work.string());

  recipes::Ledger ledger(recipe.work / "steps");
  recipes::drop_left_over_layers(recipe.steps, ledger, summary);
  Summary::Table rows;
  for (const recipes::Step& step : recipe.steps) {
    check_cancelled(run);
    const auto start = std::chrono::steady_clock::now();
    const std::optional<uint64_t> known = step.inputs();
    const uint64_t inputs = hash_text(version(), known.value_or(0));
    bool changed = false;
    if (!known || (refresh && step.check) || !ledger.is_current(step, inputs)) {
      add_step_report(step, run_step(step, run), summary);
      changed = ledger.record(step, inputs);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    rows.push_back(row_for_step(step, changed ? "made" : "up to date"));
    rows.back().set("time_s", std::round(taken.count() * 100) / 100);
  }
  return rows;
}

}  // namespace

Summary build(const std::filesystem::path& recipe, const BuildOptions& options,
              const RunOptions& run) {
  fit_gdal_cache(run.memory);
  const recipes::Setting file = recipes::read_settings(recipe);
  const std::string name = recipe.stem().string();
  Summary summary;
  // Planned twice, so that a slip in the recipe is reported before anything is downloaded.
  recipes::Recipe plan = recipes::plan_recipe(file, name, {});
  check_steps(plan);
  Summary::Table rows;
  if (options.check) {
    for (const recipes::Step& step : plan.steps) rows.push_back(row_for_step(step, "checked"));
  } else {
    plan =
        recipes::plan_recipe(file, name, recipes::cached_downloads(options.refresh, summary, run));
    if (summary.find("downloads") != nullptr) check_steps(plan);
    rows = run_steps(plan, options.refresh, summary, run);
  }
  summary.set("steps", std::move(rows));
  return summary;
}

}  // namespace talus
