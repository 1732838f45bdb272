#include "command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <list>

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

}  // namespace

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

int run_program(int argc, const char* const* argv) {
  CLI::App app("talus: any ground in, any engine out", "talus");
  app.set_version_flag("--version", std::string("talus ") + version());
  app.require_subcommand(0, 1);

  std::ranges::sort(definitions(), {}, place_in_help);
  std::list<std::pair<const CLI::App*, Command>> commands;
  for (const Definition& definition : definitions()) {
    CLI::App* subcommand = app.add_subcommand(std::string(definition.name), definition.description);
    definition.define(commands.emplace_back(subcommand, Command(*subcommand)).second);
  }

  try {
    app.parse(argc, argv);
    for (const auto& [subcommand, command] : commands) {
      if (subcommand->parsed()) return command.run();
    }
    fmt::print(stderr, "{}", app.help());
    return 2;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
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
    fmt::print(stderr, "talus: {}\n", error.what());
    return 1;
  }
}

}  // namespace talus::cli
