#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/option_table.h"
#include "talus/core/error.h"
#include "talus/core/summary.h"

/// Messages name options by their flags, wherever they are raised. A recipe, a rules file or a
/// command without such a flag rewords them on their way out.
namespace talus {

/// A flag in a message.
struct NamedFlag {
  /// As in "max-error", or "o".
  std::string_view name;
  std::string_view message;
  /// What follows it.
  std::string_view rest;

  /// The next word, if that is a value for `option` and not part of the sentence. Else empty.
  [[nodiscard]] std::string_view value_for(const Option& option) const;
};

/// What to say for a flag.
struct FlagWords {
  /// Empty if there is nothing of the kind. A sentence of advice with the flag is then left out.
  std::string text;
  /// How much of the flag's `rest` it stands for too.
  size_t taken = 0;
};

/// Returns nothing to leave the flag as it is.
using FlagWording = std::function<std::optional<FlagWords>(const NamedFlag&)>;

/// Leaves alone a whole command in backticks, and text in double quotes.
[[nodiscard]] std::string reworded(std::string_view message, const FlagWording& wording);

/// With its notes and warnings reworded, and `warning_start` in front of each warning.
[[nodiscard]] Summary reworded(const Summary& summary, const FlagWording& wording,
                               const std::string& warning_start = {});

/// Runs `action`, and rewords any Error that it throws.
template <class Action>
decltype(auto) with_wording(const FlagWording& wording, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    const std::string text = reworded(error.what(), wording);
    if (text == error.what()) throw;
    throw Error(text);
  }
}

/// Runs `job`, and rewords its Summary or its Error.
template <class Job>
[[nodiscard]] Summary reworded_job(const FlagWording& wording, Job job) {
  return reworded(with_wording(wording, job), wording);
}

}  // namespace talus
