#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "talus/core/box.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

// Keeps CLI11, which is slow to compile, in one file.
namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace talus::cli {

/// Wrong usage that only a command can see. The program exits with status 2.
class UsageError : public std::runtime_error {
 public:
  /// Hides passwords and tokens, since the text may quote any argument.
  explicit UsageError(const std::string& text);
};

/// Turns an argument's text into a value. Each throws a UsageError that says what it expected.
void parse(const std::string& text, std::string& value);
void parse(const std::string& text, std::filesystem::path& value);
void parse(const std::string& text, int& value);
void parse(const std::string& text, double& value);
/// "I/N".
void parse(const std::string& text, Shard& value);
/// "X,Y", "X,Y,Z" and "W,S,E,N".
void parse(const std::string& text, glm::dvec2& value);
void parse(const std::string& text, glm::dvec3& value);
void parse(const std::string& text, Box2& value);
template <class T>
void parse(const std::string& text, std::optional<T>& value) {
  parse(text, value.emplace());
}
/// As in "512M".
[[nodiscard]] uint64_t parse_bytes(const std::string& text);
/// Exactly `count` numbers between commas, or another separator.
[[nodiscard]] std::vector<double> parse_numbers(const std::string& text, size_t count,
                                                char separator = ',');

/// One subcommand: its arguments, and what it does. Values are bound by reference, so they should
/// live in `state`.
class Command {
 public:
  using Setter = std::function<void(const std::string&)>;
  enum class Need : bool { optional, required };

  explicit Command(CLI::App& app) : app_(app) {}

  /// A value that lives as long as the command.
  template <class T>
  T& state() {
    auto value = std::make_shared<T>();
    states_.push_back(value);
    return *value;
  }

  /// `names` is as in "-o,--output", or a word in capitals for a positional argument. `hint` names
  /// the value in the help, as in "METRES". `set` may throw UsageError.
  void custom(const std::string& names, const std::string& hint, const std::string& help,
              Setter set, Need need = Need::optional);
  template <class T>
  void option(const std::string& names, const std::string& hint, const std::string& help, T& value,
              Need need = Need::optional) {
    custom(names, hint, help, [&value](const std::string& text) { parse(text, value); }, need);
  }
  /// An option that may be repeated, or a positional argument that takes all that remain.
  void list(const std::string& names, const std::string& hint, const std::string& help,
            std::vector<std::string>& values, Need need = Need::optional);
  void flag(const std::string& names, const std::string& help, bool& value);
  /// An option that takes one of the given words.
  template <class T, class Target>
  void choice(const std::string& names, const std::string& help,
              std::vector<std::pair<std::string, T>> choices, Target& value,
              Need need = Need::optional) {
    std::string words;
    for (const auto& [word, meaning] : choices) words += (words.empty() ? "" : "|") + word;
    const auto set = [choices = std::move(choices), words, &value](const std::string& text) {
      for (const auto& [word, meaning] : choices) {
        if (word != text) continue;
        value = meaning;
        return;
      }
      throw UsageError("expected one of " + words + ", found \"" + text + "\"");
    };
    custom(names, words, help, set, need);
  }
  /// Puts the options that follow under this heading in the help.
  void group(std::string heading) { group_ = std::move(heading); }

  /// Sets what the command does. It returns the exit status.
  void on_run(std::function<int()> action) { action_ = std::move(action); }
  /// For a job: adds the run options, and on running shows progress, stops at Ctrl-C and prints the
  /// summary. The exit status is 1 if the summary's "passed" is false.
  void on_job(std::function<Summary(const RunOptions&)> job);

  [[nodiscard]] int run() const { return action_(); }
  /// Runs a job with the callbacks of `callbacks`, and prints nothing.
  [[nodiscard]] Summary run_quietly(const RunOptions& callbacks) const;

 private:
  CLI::App& app_;
  std::string group_ = "Options";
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

struct OptionHelp {
  /// As in "-o, --output", or a positional argument's name.
  std::string names;
  std::string hint;
  std::string help;
  std::string group;
  bool required = false;
  bool repeats = false;
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::vector<OptionHelp> options;
};

/// What --help says, as values, for the manual page, the reference and shell completion.
[[nodiscard]] std::vector<CommandHelp> describe_commands();

/// Throws an Error if anything printed so far has not reached standard output.
void flush_standard_output();

}  // namespace talus::cli
