#include "core/option_wording.h"

#include <algorithm>

namespace talus {
namespace {

constexpr std::string_view flag_letters = "abcdefghijklmnopqrstuvwxyz0123456789-";

/// The flag that starts at `at`, if one does. A file's name may look like one, but goes on.
std::optional<NamedFlag> flag_at(std::string_view message, size_t at) {
  if (message[at] != '-' || (at > 0 && message[at - 1] != ' ' && message[at - 1] != '('))
    return std::nullopt;
  const size_t end = std::min(message.find_first_not_of(flag_letters, at), message.size());
  const std::string_view word = message.substr(at, end - at);
  const std::string_view rest = message.substr(end);
  const size_t space = std::min(rest.find_first_not_of(".,;:)?"), rest.size());
  const bool ends = space == rest.size() || rest[space] == ' ' || rest[space] == '\n';
  if (!ends || (word != "-o" && !(word.starts_with("--") && word.size() > 2))) return std::nullopt;
  return NamedFlag{word.substr(word == "-o" ? 1 : 2), message, rest};
}

/// The end of the quotation that starts at `at`, or `at` if none does.
size_t quotation_end(std::string_view message, size_t at) {
  const bool opens = message[at] == '`' || (message[at] == '"' && at > 0 && message[at - 1] == ' ');
  const size_t end = opens ? message.find(message[at], at + 1) : std::string_view::npos;
  return end == std::string_view::npos ? at : end;
}

}  // namespace

std::string_view NamedFlag::value_for(const Option& option) const {
  if (option.type == OptionType::flag || !rest.starts_with(' ')) return {};
  if (rest.starts_with(" \"")) return rest.substr(1, rest.find('"', 2));
  std::string_view word = rest.substr(1, rest.find_first_of(" \n", 1) - 1);
  word = word.substr(0, word.find_last_not_of(".,;:)?") + 1);
  if (word.empty() || word.starts_with("--") || word.starts_with('(')) return {};
  // The words of a sentence are in lower case. Values are numbers or capitals, or are listed.
  const bool is_listed =
      ('|' + option.hint + '|').find('|' + std::string(word) + '|') != std::string::npos;
  return is_listed || word[0] < 'a' ? word : std::string_view();
}

std::string reworded(std::string_view message, const FlagWording& wording) {
  std::string text;
  for (size_t at = 0; at < message.size();) {
    const std::optional<NamedFlag> flag = flag_at(message, at);
    const std::optional<FlagWords> words = flag ? wording(*flag) : std::nullopt;
    if (!words) {
      const size_t end = quotation_end(message, at) + 1;
      text += message.substr(at, end - at);
      at = end;
      continue;
    }
    at = message.size() - flag->rest.size() + words->taken;
    if (!words->text.empty()) {
      text += words->text;
    } else if (const size_t stop = text.rfind(". "); stop != std::string::npos) {
      text.resize(stop + 1);
      at = std::min(message.find(". ", at), message.size()) + 1;
    } else {
      // The first sentence gives the cause, and has to stay.
      text += flag->name;
    }
  }
  return text;
}

Summary reworded(const Summary& summary, const FlagWording& wording,
                 const std::string& warning_start) {
  Summary result;
  for (const Summary::Fact& fact : summary.facts()) result.set(fact.key, fact.value);
  if (!summary.passed()) result.set_passed(false);
  for (const std::string& note : summary.notes()) result.note(reworded(note, wording));
  for (const std::string& warning : summary.warnings())
    result.warn(warning_start + reworded(warning, wording));
  return result;
}

}  // namespace talus
