#include <fmt/core.h>

#include <algorithm>

#include "command.h"
#include "core/text.h"

namespace talus::cli {
namespace {

/// Null if the command lacks it.
const Option* option_of(const Command& command, std::string_view flag) {
  const auto found = std::ranges::find_if(command.options(), [flag](const Option& option) {
    return option.name == flag || flag == std::string_view(&option.traits.letter, 1);
  });
  return found != command.options().end() ? &*found : nullptr;
}

/// Of the commands that have the flag: one that the message speaks of, as in "Bake it again", or
/// else those that make a terrain, or else the first.
std::vector<const Command*> owners_of(const NamedFlag& flag, const std::list<Command>& commands) {
  const std::string message = lower_case(flag.message);
  std::vector<const Command*> owners;
  std::vector<const Command*> makers;
  for (const Command& command : commands) {
    if (option_of(command, flag.name) == nullptr) continue;
    if (message.find(' ' + command.name() + " it ") != std::string::npos) return {&command};
    if (command.name() == "cook" || command.name() == "bake") makers.push_back(&command);
    if (owners.empty()) owners.push_back(&command);
  }
  return makers.empty() ? owners : makers;
}

}  // namespace

FlagWording Command::wording() const {
  return [this](const NamedFlag& flag) -> std::optional<FlagWords> {
    if (option_of(*this, flag.name) != nullptr) return std::nullopt;
    const std::list<Command> commands = all_commands();
    const std::vector<const Command*> owners = owners_of(flag, commands);
    if (owners.empty()) return std::nullopt;
    // Advice to give -o is about this run, so another command's is no help.
    if (flag.name.size() == 1) return FlagWords();
    const std::string_view value = flag.value_for(*option_of(*owners.front(), flag.name));
    FlagWords words{.taken = value.empty() ? 0 : value.size() + 1};
    for (const Command* owner : owners) {
      words.text += fmt::format("{}`talus {} --{}{}`", words.text.empty() ? "" : " or ",
                                owner->name(), flag.name, flag.rest.substr(0, words.taken));
    }
    return words;
  };
}

}  // namespace talus::cli
