#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <list>
#include "core/option_table.h"
#include "core/option_wording.h"
#include "talus/core/error.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus::cli {

/// Wrong usage that only a command can see. The program exits with status 2.
class UsageError : public std::runtime_error {
 public:
  /// Hides passwords and tokens, since the text may quote any argument.
  explicit UsageError(const std::string& text);
};

/// `check_ranges`, for options that no job gets to check. It throws a UsageError.
template <class Options>
void check_usage(const Options& options) {
  try {
    check_ranges(options);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

/// One subcommand: the table of its arguments and options, and what it does. Values are bound by
/// reference, so they should live in `state`.
class Command {
 public:
  Command(std::string name, std::string description)
      : name_(std::move(name)), description_(std::move(description)) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] OptionTable& table() { return table_; }
  [[nodiscard]] const std::vector<Option>& options() const { return table_.options(); }
  [[nodiscard]] bool is_job() const { return quiet_job_ != nullptr; }

  /// A value that lives as long as the command.
  template <class T>
  T& state() {
    auto value = std::make_shared<T>();
    states_.push_back(value);
    return *value;
  }

  /// Adds a positional argument that must be given. A list takes all the words that remain.
  template <class T>
  T& argument(std::string_view name, std::string_view help) {
    T& value = state<T>();
    table_.add(name, value, "", help, {.required = true});
    return value;
  }
  /// Adds -o, which must be given.
  std::filesystem::path& output(std::string_view hint, std::string_view help);
  /// Adds the fields of an options struct.
  template <class Options>
  Options& options_of() {
    auto& options = state<Options>();
    add_fields(table_, options);
    return options;
  }

  /// Sets what the command does. It returns the exit status.
  void on_run(std::function<int()> action) { action_ = std::move(action); }
  /// For a job: adds the run options, and on running shows progress, stops at Ctrl-C and prints the
  /// summary. The exit status is 1 if the job is a check that found a fault.
  void on_job(std::function<Summary(const RunOptions&)> job);

  [[nodiscard]] int run() const;
  /// Runs a job with the callbacks of `callbacks`, and prints nothing.
  [[nodiscard]] Summary run_quietly(const RunOptions& callbacks) const;

 private:
  /// Words a flag that this command lacks as that of the command which has it.
  [[nodiscard]] FlagWording wording() const;

  std::string name_;
  std::string description_;
  OptionTable table_;
  std::vector<std::shared_ptr<void>> states_;
  std::function<int()> action_;
  std::function<Summary(const RunOptions&)> quiet_job_;
};

/// Each file in commands/ defines one of these, which adds its command to the program.
struct Registration {
  Registration(const char* name, const char* description, void (*define)(Command&)) noexcept;
};

/// Parses the command line, runs the command and reports its errors. Returns the exit status.
[[nodiscard]] int run_program(int argc, const char* const* argv);

/// Runs the job that a command line names, for the C and Python bindings, which so have every
/// option that the program has. Throws UsageError for wrong arguments.
[[nodiscard]] Summary run_job(std::vector<std::string> arguments, const RunOptions& callbacks);

/// Every command, in the order of the help.
[[nodiscard]] std::list<Command> all_commands();

/// Throws an Error if anything printed so far has not reached standard output.
void flush_standard_output();

}  // namespace talus::cli
