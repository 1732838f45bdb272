#include "command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <list>

#include <cerrno>
#include <iostream>
#include "core/credentials.h"
#include "core/fail.h"
#include "core/nearest_name.h"
#include "core/option_text.h"
#include "talus/core/error.h"
#include "talus/core/version.h"

namespace talus::cli {
namespace {

struct Definition {
  std::string_view name;
  const char* description;
  void (*define)(Command&);
};

std::vector<Definition>& definitions() {
  static std::vector<Definition> all;
  return all;
}

/// Where a command comes in the help: in the order that data flows.
ptrdiff_t place_in_help(const Definition& definition) {
  constexpr std::array<std::string_view, 19> order{
      "sample",   "classify", "cook",      "bake",   "paint", "edit",  "drape",
      "polygons", "imagery",  "buildings", "export", "merge", "build", "query",
      "info",     "verify",   "serve",     "view",   "render"};
  return std::ranges::find(order, definition.name) - order.begin();
}

/// A question to end a message with, if `word` looks like a slip for one of `valid`.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& valid) {
  const std::string nearest = nearest_name(word, valid);
  return name_distance(word, nearest) <= 2 ? fmt::format(" Did you mean {}?", nearest) : "";
}

/// Throws a UsageError if the words that `command` left over include an option.
void refuse_unknown_option(const CLI::App& command) {
  std::vector<std::string> valid;
  for (const CLI::Option* option : command.get_options()) valid.push_back(option->get_name());
  for (const std::string& word : command.remaining()) {
    const std::string name = word.substr(0, word.find('='));
    if (!name.starts_with("--") || name == "--") continue;
    throw UsageError(fmt::format("{} has no option {}.{}", command.get_name(), name,
                                 name == "--scheduler"
                                     ? " The Python package's talus has it, for cook and bake."
                                     : did_you_mean(name, valid)));
  }
}

void add_to_parser(CLI::App& app, const Option& option) {
  const std::string flag = option.is_positional() ? option.name : "--" + option.name;
  const std::string names =
      option.traits.letter != 0 ? fmt::format("-{},{}", option.traits.letter, flag) : flag;
  if (option.type == OptionType::flag) {
    app.add_flag_callback(
           names, [&option] { option.set(true); }, option.help)
        ->group(option.heading);
    return;
  }
  const auto set = [&option, flag](const CLI::results_t& texts) {
    try {
      option.set(parse_value(option, texts));
    } catch (const Error& error) {
      throw CLI::ValidationError(flag, error.what());
    }
    return true;
  };
  CLI::Option* added = app.add_option(names, set, option.help_with_default());
  added->type_name(option.hint)->required(option.traits.required)->group(option.heading);
  if (option.type == OptionType::pairs) added->type_size(2);
  if (option.type == OptionType::list || option.type == OptionType::pairs)
    added->expected(1, -1)->allow_extra_args(option.is_positional());
}

/// The parser, with every command in it.
struct Program {
  Program() {
    app.set_version_flag("--version", std::string("talus ") + version());
    app.require_subcommand(0, 1);
    app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
      return without_credentials(CLI::FailureMessage::simple(failed, error));
    });
    for (const Command& command : commands) {
      CLI::App* subcommand = app.add_subcommand(command.name(), command.description());
      for (const Option& option : command.options()) add_to_parser(*subcommand, option);
    }
  }

  void parse(std::vector<std::string> arguments) {
    if (!arguments.empty() && !arguments.front().starts_with('-')) {
      std::vector<std::string> names;
      for (const Command& command : commands) names.push_back(command.name());
      if (const std::string& name = arguments.front(); std::ranges::count(names, name) == 0) {
        throw UsageError(
            fmt::format("there is no command \"{}\".{}", name, did_you_mean(name, names)));
      }
    }
    try {
      std::ranges::reverse(arguments);  // as CLI11 takes them
      app.parse(arguments);
    } catch (const CLI::ExtrasError&) {
      for (const CLI::App* command : app.get_subcommands()) refuse_unknown_option(*command);
      throw;
    }
  }

  /// Null if the arguments named none.
  [[nodiscard]] const Command* chosen() const {
    const auto found = std::ranges::find_if(
        commands, [this](const Command& command) { return app.got_subcommand(command.name()); });
    return found != commands.end() ? &*found : nullptr;
  }

  std::list<Command> commands = all_commands();
  CLI::App app{"talus: any ground in, any engine out", "talus"};
};

}  // namespace

UsageError::UsageError(const std::string& text) : std::runtime_error(without_credentials(text)) {}

void flush_standard_output() {
  std::cout.flush();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0 || !std::cout)
    fail("standard output cannot be written: {}.", std::generic_category().message(errno));
}

Registration::Registration(const char* name, const char* description,
                           void (*define)(Command&)) noexcept {
  definitions().push_back({name, description, define});
}

std::filesystem::path& Command::output(std::string_view hint, std::string_view help) {
  auto& path = state<std::filesystem::path>();
  table_.add("output", path, hint, help, {.required = true, .letter = 'o'});
  return path;
}

int Command::run() const { return with_wording(wording(), action_); }

std::list<Command> all_commands() {
  std::vector<Definition> sorted = definitions();
  std::ranges::sort(sorted, {}, place_in_help);
  std::list<Command> commands;
  for (const Definition& definition : sorted)
    definition.define(commands.emplace_back(std::string(definition.name), definition.description));
  return commands;
}

Summary run_job(std::vector<std::string> arguments, const RunOptions& callbacks) {
  Program program;
  try {
    program.parse(std::move(arguments));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (program.chosen() == nullptr) throw UsageError("no command was named");
  return program.chosen()->run_quietly(callbacks);
}

namespace {

int run_arguments(std::vector<std::string> arguments) {
  Program program;
  try {
    program.parse(std::move(arguments));
  } catch (const CLI::ParseError& error) {
    return program.app.exit(error) == 0 ? 0 : 2;
  }
  if (const Command* command = program.chosen()) return command->run();
  fmt::print(stderr, "{}", program.app.help());
  return 2;
}

}  // namespace

int run_program(int argc, const char* const* argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  if (!arguments.empty() && arguments.front() == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  try {
    const int status = run_arguments(std::move(arguments));
    flush_standard_output();
    return status;
  } catch (const UsageError& error) {
    fmt::print(stderr, "talus: {}\nRun with --help for more information.\n", error.what());
    return 2;
  } catch (const Cancelled& error) {
    fmt::print(stderr, "talus: {}\n", error.what());
    return 130;
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "talus: out of memory. Try fewer --threads or a smaller --memory.\n");
    return 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "talus: {}\n", without_credentials(error.what()));
    return 1;
  }
}

}  // namespace talus::cli
