#include <fmt/core.h>

#include <algorithm>

#include "pages.h"
#include "talus/core/version.h"

namespace talus::cli {
namespace {

constexpr const char* conventions =
    "Results go to standard output, and progress and messages to standard error. The exit status "
    "is 0 for success, 1 for bad input or a failed check, 2 for wrong usage and 130 after Ctrl-C.";

std::string with_hint(const Option& option) {
  if (option.is_positional()) return option.name;
  const std::string letter =
      option.traits.letter != 0 ? fmt::format("-{}, ", option.traits.letter) : "";
  return letter + "--" + option.name + (option.hint.empty() ? "" : " " + option.hint);
}

std::string synopsis(const Command& command) {
  std::string arguments;
  std::string flags;
  for (const Option& option : command.options()) {
    if (option.is_positional()) {
      const std::string name = option.name + (option.type == OptionType::list ? "..." : "");
      arguments += option.traits.required ? " " + name : " [" + name + "]";
    } else if (option.traits.required) {
      flags += option.traits.letter != 0 ? fmt::format(" -{} {}", option.traits.letter, option.hint)
                                         : " " + with_hint(option);
    }
  }
  return "talus " + command.name() + arguments + flags + " [OPTIONS]";
}

/// Positional arguments first.
std::vector<Option> in_reading_order(const Command& command) {
  std::vector<Option> options = command.options();
  std::ranges::stable_partition(options, &Option::is_positional);
  return options;
}

std::string option_row(const Option& option) {
  return fmt::format("| `{}` | {} |\n", escaped(with_hint(option), "|"), markdown_help(option));
}

}  // namespace

std::string manual_page(const Commands& commands) {
  const auto roff = [](std::string_view text) { return "\\&" + escaped(text, "-\\") + "\n"; };
  std::string page = fmt::format(".TH TALUS 1 \"\" \"talus {}\"\n", version());
  page += ".SH NAME\ntalus \\- cook, bake, check and serve terrain\n.SH DESCRIPTION\n" +
          roff(conventions) + ".SH COMMANDS\n";
  for (const Command& command : commands) {
    page += ".SS\n" + roff(synopsis(command)) + roff(command.description() + ".");
    for (const Option& option : in_reading_order(command))
      page += ".TP\n.B " + roff(with_hint(option)) + roff(option.help_with_default());
  }
  return page + ".SH SEE ALSO\nThe guides in share/doc/talus.\n";
}

std::string bash_completion(const Commands& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name() + " ";
    std::string flags = "--help";
    for (const Option& option : command.options()) {
      if (option.is_positional()) continue;
      flags += " --" + option.name;
      if (option.type != OptionType::choice) continue;
      std::string choices = option.hint;
      std::ranges::replace(choices, '|', ' ');
      cases += fmt::format("    '{} --{}') words='{}' ;;\n", command.name(), option.name, choices);
    }
    cases += fmt::format("    '{} '*) [[ $2 == -* ]] && words='{}' ;;\n", command.name(), flags);
  }
  return fmt::format(R"(_talus() {{
  local words=
  case "${{COMP_WORDS[1]}} $3" in
{}  esac
  ((COMP_CWORD == 1)) && words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _talus talus
)",
                     cases, names);
}

std::string commands_page(const Commands& commands) {
  const std::string table = "| Argument | Meaning |\n|---|---|\n";
  std::string page = fmt::format(
      "# Commands\n\n<!-- Written by `scripts/build update_reference`. -->\n\nThis page lists "
      "every command with its arguments, as `talus COMMAND --help` does. {}\n",
      conventions);
  for (const Command& command : commands) {
    page += fmt::format("\n## {}\n\n{}.\n\n    {}\n\n{}", command.name(), command.description(),
                        synopsis(command), table);
    const std::vector<std::string> shared = shared_headings(commands, command);
    for (const Option& option : in_reading_order(command)) {
      if (std::ranges::count(shared, option.heading) == 0) page += option_row(option);
    }
    std::string list;
    for (const std::string& heading : shared) list += (list.empty() ? "" : ", ") + heading;
    if (!list.empty()) page += "\nIt also takes these, from the end of this page: " + list + ".\n";
  }
  const Command& cook = command_named(commands, "cook");
  for (const std::string& heading : shared_headings(commands, cook)) {
    page += fmt::format("\n## {}\n\n{}", heading, table);
    for (const Option& option : cook.options()) {
      if (option.heading == heading) page += option_row(option);
    }
  }
  return page;
}

}  // namespace talus::cli
