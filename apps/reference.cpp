// Writes the manual page, the bash completion and docs/commands.md from the commands' own help.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "command.h"
#include "core/files.h"
#include "talus/core/version.h"

namespace talus::cli {
namespace {

constexpr const char* conventions =
    "Results go to standard output, and progress and messages to standard error. The exit status "
    "is "
    "0 for success, 1 for bad input or a failed check, 2 for wrong usage and 130 after Ctrl-C.";

bool is_named(const OptionHelp& option) { return option.names.starts_with('-'); }

/// Options under these headings are the same for every command that has them.
bool is_shared(const OptionHelp& option, const CommandHelp& cook) {
  return option.group != "Options" &&
         std::ranges::any_of(cook.options, [&option](const OptionHelp& other) {
           return other.names == option.names && other.help == option.help;
         });
}

std::string with_hint(const OptionHelp& option) {
  return option.hint.empty() ? option.names : option.names + " " + option.hint;
}

std::string synopsis(const CommandHelp& command) {
  std::string line = "talus " + command.name;
  for (const OptionHelp& option : command.options) {
    if (!is_named(option)) {
      const std::string name = option.names + (option.repeats ? "..." : "");
      line += option.required ? " " + name : " [" + name + "]";
    } else if (option.required) {
      line += fmt::format(" {} {}", option.names.substr(0, option.names.find(',')), option.hint);
    }
  }
  return line + " [OPTIONS]";
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string manual_page(const std::vector<CommandHelp>& commands) {
  const auto roff = [](std::string_view text) { return "\\&" + escaped(text, "-\\") + "\n"; };
  std::string page = fmt::format(".TH TALUS 1 \"\" \"talus {}\"\n", version());
  page += ".SH NAME\ntalus \\- cook, bake, check and serve terrain\n.SH DESCRIPTION\n" +
          roff(conventions) + ".SH COMMANDS\n";
  for (const CommandHelp& command : commands) {
    page += ".SS\n" + roff(synopsis(command)) + roff(command.description + ".");
    for (const OptionHelp& option : command.options)
      page += ".TP\n.B " + roff(with_hint(option)) + roff(option.help);
  }
  return page + ".SH SEE ALSO\nThe guides in share/doc/talus.\n";
}

std::string completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += command.name + " ";
    std::string words = "--help";
    for (const OptionHelp& option : command.options) {
      if (!is_named(option)) continue;
      const std::string name = option.names.substr(option.names.find("--"));
      words += " " + name;
      if (option.hint.find('|') == std::string::npos ||
          option.hint.find("FILE") != std::string::npos)
        continue;
      std::string choices = option.hint;
      std::ranges::replace(choices, '|', ' ');
      cases += fmt::format("    '{} {}') words='{}' ;;\n", command.name, name, choices);
    }
    cases += fmt::format("    '{} '*) [[ $2 == -* ]] && words='{}' ;;\n", command.name, words);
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

std::string markdown(const std::vector<CommandHelp>& commands) {
  const CommandHelp& cook = *std::ranges::find(commands, "cook", &CommandHelp::name);
  const std::string table = "| | |\n|---|---|\n";
  const auto row = [](const OptionHelp& option) {
    return fmt::format("| `{}` | {} |\n", escaped(with_hint(option), "|"),
                       escaped(option.help, "|*"));
  };
  std::string page = fmt::format(
      "# Commands\n\n<!-- The build writes this page as commands.md; copy it here. -->\n\n{}\n",
      conventions);
  for (const CommandHelp& command : commands) {
    page += fmt::format("\n## {}\n\n{}.\n\n    {}\n\n{}", command.name, command.description,
                        synopsis(command), table);
    std::string shared;
    for (const OptionHelp& option : command.options) {
      if (!is_shared(option, cook)) {
        page += row(option);
      } else if (shared.find(option.group) == std::string::npos) {
        shared += (shared.empty() ? "" : ", ") + option.group;
      }
    }
    if (!shared.empty()) page += "\nAlso, as at the end of this page: " + shared + ".\n";
  }
  std::string group;
  for (const OptionHelp& option : cook.options) {
    if (!is_shared(option, cook)) continue;
    if (option.group != group) page += fmt::format("\n## {}\n\n{}", option.group, table);
    group = option.group;
    page += row(option);
  }
  return page;
}

}  // namespace
}  // namespace talus::cli

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : ".";
  const std::vector<talus::cli::CommandHelp> commands = talus::cli::describe_commands();
  talus::write_file(folder / "talus.1", talus::bytes_of(talus::cli::manual_page(commands)));
  talus::write_file(folder / "talus.bash", talus::bytes_of(talus::cli::completion(commands)));
  talus::write_file(folder / "commands.md", talus::bytes_of(talus::cli::markdown(commands)));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
