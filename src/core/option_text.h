#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/option_table.h"

/// Options' values as people type them. A *setting* is an option with its value, as "z-scale=2".
namespace talus {

/// The value that the words given for an option stand for. Throws an Error that says what it
/// expected. Ranges are left to the job, which checks them for callers in C++ too.
[[nodiscard]] OptionValue parse_value(const Option& option, const std::vector<std::string>& texts);
/// Exactly `count` finite numbers between commas, or another separator.
[[nodiscard]] std::vector<double> parse_numbers(const std::string& text, size_t count,
                                                char separator = ',');

/// The settings that give an option its present value: one, or one for each item of a list. A file
/// is named by its whole path.
[[nodiscard]] std::vector<std::string> settings_for(const Option& option);

[[nodiscard]] inline std::string_view key_of_setting(std::string_view setting) {
  return setting.substr(0, setting.find('='));
}

/// The last value that the settings give to the option `name`.
[[nodiscard]] std::optional<std::string> value_among(std::span<const std::string> settings,
                                                     std::string_view name);

/// The setting with only the name of any file that it names, which is the same on every machine.
[[nodiscard]] std::string without_folder(const std::string& setting);

}  // namespace talus
