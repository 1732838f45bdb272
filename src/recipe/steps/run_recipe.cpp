#include "recipe/steps/run_recipe.h"

#include <chrono>
#include <cmath>

#include "archive/open_store.h"
#include "archive/staged_output.h"
#include "archive/working_copy.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/platform.h"
#include "core/progress.h"
#include "core/remarks.h"
#include "core/with_origin.h"
#include "inputs/files/download.h"
#include "recipe/steps/key_wording.h"
#include "recipe/steps/left_over_layers.h"
#include "recipe/steps/recipe.h"
#include "talus/core/version.h"

namespace talus::recipes {
namespace {

void check_steps(const Recipe& recipe) {
  for (const Step& step : recipe.steps) {
    if (step.check) with_wording(as_recipe_keys(step.name), step.check);
  }
}

Summary row_for_step(const Step& step, const char* status) {
  Summary row;
  row.set("step", step.name);
  row.set("status", std::string(status));
  std::error_code ignored;
  const std::string near = std::filesystem::proximate(step.output, ignored).string();
  row.set("output", near.empty() || near.starts_with("..") ? step.output.string() : near);
  return row;
}

/// Whether only later steps read what this one writes.
bool is_scratch(const Step& step, const Recipe& recipe) {
  return step.output.parent_path() == recipe.work;
}

/// Throws before any step runs what a later one would, if its output has been edited.
void check_outputs(const Recipe& recipe, const Ledger& ledger) {
  for (const Step& step : recipe.steps) {
    if (is_scratch(step, recipe) || is_archive_path(step.output) || ledger.is_untouched(step))
      continue;
    with_origin(step.origin, [&] { require_replaceable(step.output, step.job); });
  }
}

Summary run_step(const Step& step, const RunJob& run_job, const Recipe& recipe,
                 const Ledger& ledger, const RunOptions& run) {
  RunOptions labelled = run;
  labelled.force = run.force || is_scratch(step, recipe);
  if (run.progress) {
    labelled.progress = [&](std::string_view stage, double done) {
      run.progress(fmt::format("{}: {}", step.name, stage), done);
    };
  }
  const auto work = [&] {
    try {
      return run_job(step, labelled);
    } catch (const CrsConflict& conflict) {
      // The recipe's CRS has changed, and its later steps will follow.
      const auto later = std::span(recipe.steps).subspan(&step - recipe.steps.data() + 1);
      if (!drop_layers_to_remake(step.output, conflict.jobs, later, ledger)) throw;
      return run_job(step, labelled);
    }
  };
  const FlagWording keys = as_recipe_keys(step.name);
  const Summary report = with_wording(
      keys, [&] { return step.origin.empty() ? work() : with_origin(step.origin, work); });
  return reworded(report, keys, step.name + ": ");
}

/// Adds a step's facts under its name, as "export_unreal_lowest_m", with its notes and warnings.
void add_step_report(const Step& step, const Summary& report, Summary& summary) {
  std::string prefix = step.name + "_";
  for (char& letter : prefix) letter = letter == ' ' || letter == '-' ? '_' : letter;
  for (const Summary::Fact& fact : report.facts()) {
    if (fact.key != "output") summary.set(prefix + fact.key, fact.value);
  }
  pass_on_remarks(report, summary);
}

Summary::Table run_steps(const Recipe& recipe, const RunJob& run_job, Summary& summary,
                         const RunOptions& run) {
  std::error_code error;
  std::filesystem::create_directories(recipe.work, error);
  if (error) fail("{}: cannot be made: {}.", recipe.work.string(), error.message());
  const auto lock = platform::FileLock::try_lock(recipe.work / "lock");
  if (!lock)
    fail("{}: another talus build is using it. Wait for that to end.", recipe.work.string());

  // It holds the paths of this machine.
  write_file(recipe.work / ".gitignore", bytes_of("*\n"));
  Ledger ledger(recipe.work / "ledger");
  if (!run.force) check_outputs(recipe, ledger);
  drop_left_over_layers(recipe.steps, ledger, summary);
  Summary::Table rows;
  for (const Step& step : recipe.steps) {
    check_cancelled(run);
    const auto start = std::chrono::steady_clock::now();
    const uint64_t settings = hash_text(version(), step.settings());
    bool changed = false;
    if (!ledger.is_current(step, settings)) {
      const InputLog opened;
      add_step_report(step, run_step(step, run_job, recipe, ledger, run), summary);
      changed = ledger.record(step, settings, opened.inputs());
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    rows.push_back(row_for_step(step, changed ? "made" : "up to date"));
    rows.back().set("time_s", std::round(taken.count() * 100) / 100);
  }
  return rows;
}

Summary plan_and_run(const std::filesystem::path& recipe, const RecipeRun& how,
                     const RunOptions& run) {
  const Setting file = read_settings(recipe);
  const std::string name = recipe.stem().string();
  Summary summary;
  // Planned twice, so that a slip in the recipe is reported before anything is downloaded.
  Recipe plan = plan_recipe(file, name, nullptr);
  check_steps(plan);
  Summary::Table rows;
  if (how.only_check) {
    for (const Step& step : plan.steps) rows.push_back(row_for_step(step, "checked"));
  } else {
    Downloads downloads(how.refresh, summary, run);
    plan = plan_recipe(file, name, &downloads);
    if (downloads.fetched_any()) check_steps(plan);
    rows = run_steps(plan, how.run_job, summary, run);
  }
  summary.set("steps", std::move(rows));
  return summary;
}

}  // namespace

Summary run_recipe(const std::filesystem::path& recipe, const RecipeRun& how,
                   const RunOptions& run) {
  return reworded_job(as_recipe_keys(""), [&] { return plan_and_run(recipe, how, run); });
}

}  // namespace talus::recipes
