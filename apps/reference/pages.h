#pragma once

#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "command.h"

namespace talus::cli {

using Commands = std::list<Command>;

[[nodiscard]] std::string manual_page(const Commands& commands);
[[nodiscard]] std::string bash_completion(const Commands& commands);
[[nodiscard]] std::string commands_page(const Commands& commands);
[[nodiscard]] std::string recipe_options_page(const Commands& commands);
/// The Python module that gives each job's options their types.
[[nodiscard]] std::string python_options(const Commands& commands);

/// The headings, in order, whose options several commands have in common. They are those of cook.
[[nodiscard]] std::vector<std::string> shared_headings(const Commands& commands,
                                                       const Command& command);
[[nodiscard]] const Command& command_named(const Commands& commands, std::string_view name);

/// The option's help, its default and its range, in Markdown for a table's cell.
[[nodiscard]] std::string markdown_help(const Option& option);
/// `text` with a backslash before each of the `special` characters.
[[nodiscard]] std::string escaped(std::string_view text, std::string_view special);

}  // namespace talus::cli
