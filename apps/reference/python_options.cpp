#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "pages.h"

namespace talus::cli {
namespace {

constexpr const char* python_preamble =
    R"py("""The options of each job. Written by `scripts/build update_reference`."""

# fmt: off
# ruff: noqa: E501

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

Text = str | os.PathLike[str]
Repeated = Text | list[Any] | tuple[float, ...]


class _Callbacks(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
)py";

/// Whether Python passes it by name. Its functions have arguments of their own for the rest.
bool is_keyword(const Option& option) {
  return !option.is_positional() && option.name != "output" && option.name != "source" &&
         option.name != "for";
}

std::string python_type(const Option& option) {
  switch (option.type) {
    case OptionType::flag:
      return "bool";
    case OptionType::numbers: {
      const std::string number = option.whole ? "int" : "float";
      return option.parts == 1 ? number : "Sequence[" + number + "] | str";
    }
    case OptionType::choice: {
      std::string words;
      for (const std::string& word : option.words) {
        const bool is_number = word.find_first_not_of("0123456789") == std::string::npos;
        words += (words.empty() ? "" : ", ") + (is_number ? word : '"' + word + '"');
      }
      return "Literal[" + words + "]";
    }
    case OptionType::list:
      return "Repeated";
    case OptionType::names:
      return "Sequence[str]";
    case OptionType::numbers_by_name:
      return "Mapping[str, float] | str";
    default:
      return option.type == OptionType::text && option.traits.means != Meaning::words ? "Text"
                                                                                      : "str";
  }
}

/// "Run options" or "cook" becomes RunOptions or CookOptions.
std::string class_name(const std::string& words) {
  std::string name = words.substr(0, words.find(' '));
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name + "Options";
}

template <class Wanted>
std::string python_class(const std::string& name, const std::string& bases, const Command& command,
                         Wanted wanted) {
  std::string fields;
  for (const Option& option : command.options()) {
    if (!is_keyword(option) || !wanted(option)) continue;
    fields += fmt::format("    {}: {} | None\n", option.identifier(), python_type(option));
  }
  return fmt::format("\n\nclass {}({}, total=False):\n{}", name, bases,
                     fields.empty() ? "    pass\n" : fields);
}

}  // namespace

std::string python_options(const Commands& commands) {
  std::string text = python_preamble;
  const Command& cook = command_named(commands, "cook");
  for (const std::string& heading : shared_headings(commands, cook)) {
    text += python_class(class_name(heading), "TypedDict", cook,
                         [&](const Option& option) { return option.heading == heading; });
  }

  std::string separators;
  std::string flags;
  for (const Command& command : commands) {
    if (!command.is_job() || command.name() == "view") continue;
    const std::vector<std::string> shared = shared_headings(commands, command);
    std::string bases = "_Callbacks";
    for (const std::string& heading : shared) bases += ", " + class_name(heading);
    text += python_class(class_name(command.name()), bases, command, [&](const Option& option) {
      return std::ranges::count(shared, option.heading) == 0;
    });

    separators += fmt::format("    \"{}\": {{", command.name());
    flags += fmt::format("    \"{}\": [", command.name());
    for (const Option& option : command.options()) {
      if (option.parts > 1 || option.type == OptionType::names)
        separators += fmt::format(R"("{}": "{}", )", option.identifier(), option.separator);
      if (option.type == OptionType::flag) flags += fmt::format(R"("--{}", )", option.name);
    }
    separators += "},\n";
    flags += "],\n";
  }
  return text +
         "\n\n# For each job, the options whose one value has parts, and what stands between the "
         "parts.\n"
         "SEPARATORS: dict[str, dict[str, str]] = {\n" +
         separators +
         "}\n\n# For each job, the options that take no value.\nFLAGS: dict[str, list[str]] = {\n" +
         flags + "}\n";
}

}  // namespace talus::cli
