#include <vector>

#include "command.h"
#include "runtime/sized.h"

using namespace talus;
using namespace talus::c;

namespace {

std::vector<std::string> command_line_of(const talus_job& job) {
  // With "=" and after "--", no value can be taken for an option.
  std::vector<std::string> arguments{&required(job.command, "the command")};
  if (job.output != nullptr) arguments.push_back(std::string("--output=") + job.output);
  for (const talus_option& option : array_of(job.options, job.option_count, "options")) {
    arguments.push_back(std::string("--") + &required(option.name, "an option's name"));
    if (option.value == nullptr) continue;
    if (*option.value == '\0') throw Misuse(arguments.back() + " has an empty value");
    arguments.back() += std::string("=") + option.value;
  }
  arguments.emplace_back("--");
  for (const char* input : array_of(job.inputs, job.input_count, "inputs"))
    arguments.emplace_back(&required(input, "an input"));
  return arguments;
}

}  // namespace

talus_status talus_run(const talus_job* job, const char** summary) {
  return guarded([&] {
    if (summary != nullptr) *summary = nullptr;
    const talus_job given = take(job, "the job");
    RunOptions callbacks;
    if (given.progress != nullptr) {
      callbacks.progress = [&given](std::string_view stage, double done) {
        given.progress(given.user, std::string(stage).c_str(), done);
      };
    }
    if (given.cancelled != nullptr)
      callbacks.cancelled = [&given] { return given.cancelled(given.user) != 0; };

    thread_local std::string json;
    try {
      json = cli::run_job(command_line_of(given), callbacks).to_json();
    } catch (const cli::UsageError& error) {
      throw Misuse(error.what());
    }
    if (summary != nullptr) *summary = json.c_str();
  });
}
