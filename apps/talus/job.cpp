#include <fmt/core.h>

#include <atomic>
#include <csignal>

#include "command.h"
#include "progress_bar.h"

namespace talus::cli {
namespace {

std::atomic<bool> interrupted = false;

/// The first signal asks the job to stop; a second one ends the process.
void on_interrupt(int signal) {
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

struct JobSettings {
  RunOptions run;
  bool quiet = false;
  bool json = false;
};

int run_on_terminal(const std::function<Summary(const RunOptions&)>& job,
                    const JobSettings& settings) {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);

  Summary summary;
  {
    ProgressBar bar;
    RunOptions run;
    run.cancelled = [] { return interrupted.load(); };
    if (!settings.quiet) {
      run.progress = [&bar](std::string_view stage, double done) { bar.show(stage, done); };
    }
    summary = job(run);
  }

  const bool failed = !summary.passed();
  if (settings.json) {
    fmt::print("{}\n", summary.to_json());
  } else if (!settings.quiet || failed) {
    fmt::print("{}", summary.to_text());
  }
  flush_standard_output();
  if (!settings.quiet && !settings.json) {
    for (const std::string& note : summary.notes()) fmt::print(stderr, "note: {}\n", note);
  }
  for (const std::string& warning : summary.warnings())
    fmt::print(stderr, "warning: {}\n", warning);
  return failed ? 1 : 0;
}

}  // namespace

void Command::on_job(std::function<Summary(const RunOptions&)> job) {
  auto& settings = state<JobSettings>();
  add_fields(table_, settings.run);
  table_.add("quiet", settings.quiet, "", "Print only warnings and errors");
  table_.add("json", settings.json, "", "Print the summary as JSON");
  quiet_job_ = [this, job = std::move(job), &settings](const RunOptions& callbacks) {
    check_usage(settings.run);
    RunOptions run = settings.run;
    run.progress = callbacks.progress;
    run.cancelled = callbacks.cancelled;
    return reworded_job(wording(), [&] { return job(run); });
  };
  on_run([this, &settings] { return run_on_terminal(quiet_job_, settings); });
}

Summary Command::run_quietly(const RunOptions& callbacks) const {
  if (!quiet_job_)
    throw UsageError("this command is not a job, and runs only from the command line");
  return quiet_job_(callbacks);
}

}  // namespace talus::cli
