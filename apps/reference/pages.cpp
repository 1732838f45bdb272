#include "pages.h"

#include <fmt/core.h>

#include <algorithm>

namespace talus::cli {

const Command& command_named(const Commands& commands, std::string_view name) {
  return *std::ranges::find(commands, name, &Command::name);
}

std::vector<std::string> shared_headings(const Commands& commands, const Command& command) {
  const std::vector<Option>& of_cook = command_named(commands, "cook").options();
  std::vector<std::string> headings;
  for (const Option& option : of_cook) {
    if (option.heading != "Options" && std::ranges::count(headings, option.heading) == 0)
      headings.push_back(option.heading);
  }
  std::erase_if(headings, [&](const std::string& heading) {
    return std::ranges::count(command.options(), heading, &Option::heading) !=
           std::ranges::count(of_cook, heading, &Option::heading);
  });
  return headings;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string markdown_help(const Option& option) {
  std::string text = option.help_with_default();
  const std::optional<NumberRange>& range = option.traits.range;
  // Ends this far out only keep arithmetic safe.
  constexpr double far = 1e6;
  if (option.type == OptionType::numbers && range && range->least > -far) {
    text += range->most < far        ? fmt::format(". From {:g} to {:g}", range->least, range->most)
            : range->least > 1 / far ? fmt::format(". At least {:g}", range->least)
                                     : "";
  }
  return escaped(text, "|*");
}

}  // namespace talus::cli
