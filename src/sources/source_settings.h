#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/catalogue.h"
#include "talus/sources/source_options.h"

namespace talus {

/// All that a source may be given, for the whole run or for itself.
struct SourceSettings {
  SourceOptions options;
  /// As CookOptions::max_error.
  std::optional<double> max_error;
};
void add_fields(OptionTable& table, SourceSettings& settings);

/// Sets the options that `texts` name. Throws an Error that gives the cause but no file name.
void apply_settings(std::span<const std::string> texts, SourceSettings& settings);

/// The options that are not at their defaults, for `apply_settings`.
[[nodiscard]] std::vector<std::string> settings_texts(SourceSettings settings);

/// A setting for single sources as a user typed it, checked, and in the form that is kept: with its
/// flag's name, a file's whole path, and a CRS in place of a file that holds one.
[[nodiscard]] std::string checked_setting(const std::string& typed);

/// Whether the option may differ from source to source.
[[nodiscard]] bool is_for_single_sources(std::string_view option_name);

/// The run's settings with the file's own over them. The run's area is left out, since it is cut
/// from all sources together.
[[nodiscard]] SourceSettings settings_of(const SourceFile& file, SourceSettings run);
[[nodiscard]] SourceOptions options_of(const SourceFile& file, const SourceOptions& run);

/// Text that is equal for files that may be joined into one source. They may still be read in
/// different ways.
[[nodiscard]] std::string joining_key(const SourceFile& file);

}  // namespace talus
