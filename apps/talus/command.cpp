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
  constexpr std::array<std::string_view, 15> order{
      "sample", "cook",  "bake", "paint",  "drape", "polygons", "export", "merge",
      "build",  "query", "info", "verify", "serve", "view",     "render"};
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

/// The parser, with every command in it.
struct Program {
  Program() {
    app.set_version_flag("--version", std::string("talus ") + version());
    app.require_subcommand(0, 1);
    app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
      return without_credentials(CLI::FailureMessage::simple(failed, error));
    });
    std::vector<Definition> sorted = definitions();
    std::ranges::sort(sorted, {}, place_in_help);
    for (const Definition& definition : sorted) {
      CLI::App* subcommand =
          app.add_subcommand(std::string(definition.name), definition.description);
      definition.define(commands.emplace_back(subcommand, Command(*subcommand)).second);
    }
  }

  void parse(std::vector<std::string> arguments) {
    if (!arguments.empty() && !arguments.front().starts_with('-')) {
      std::vector<std::string> names;
      for (const auto& command : commands) names.push_back(command.first->get_name());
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
    const auto found =
        std::ranges::find_if(commands, [](const auto& command) { return command.first->parsed(); });
    return found != commands.end() ? &found->second : nullptr;
  }

  CLI::App app{"talus: any ground in, any engine out", "talus"};
  std::list<std::pair<const CLI::App*, Command>> commands;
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

void Command::custom(const std::string& names, const std::string& hint, const std::string& help,
                     Setter set, Need need) {
  const auto callback = [names, set = std::move(set)](const CLI::results_t& texts) {
    try {
      set(texts.back());
    } catch (const UsageError& error) {
      throw CLI::ValidationError(names.substr(names.find(',') + 1), error.what());
    }
    return true;
  };
  app_.add_option(names, callback, help)
      ->type_name(hint)
      ->required(need == Need::required)
      ->group(group_);
}

void Command::list(const std::string& names, const std::string& hint, const std::string& help,
                   std::vector<std::string>& values, Need need) {
  const auto callback = [&values](const CLI::results_t& texts) {
    values = texts;
    return true;
  };
  app_.add_option(names, callback, help)
      ->type_name(hint)
      ->expected(1, -1)
      ->allow_extra_args(!names.starts_with('-'))
      ->required(need == Need::required)
      ->group(group_);
}

void Command::flag(const std::string& names, const std::string& help, bool& value) {
  app_.add_flag_callback(names, [&value] { value = true; }, help)->group(group_);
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

std::vector<CommandHelp> describe_commands() {
  const Program program;
  std::vector<CommandHelp> commands;
  for (const auto& [app, command] : program.commands) {
    commands.push_back({app->get_name(), app->get_description()});
    for (const CLI::Option* option : app->get_options()) {
      if (option == app->get_help_ptr()) continue;
      std::string names = option->get_name();
      if (!option->get_snames().empty())
        names = fmt::format("-{}, {}", option->get_snames().front(), names);
      commands.back().options.push_back({names,
                                         option->get_type_size() > 0 ? option->get_type_name() : "",
                                         option->get_description(), option->get_group(),
                                         option->get_required(), option->get_expected_max() > 1});
    }
  }
  return commands;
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
