#include "sources/source_settings.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/fail.h"
#include "core/nearest_name.h"
#include "core/option_text.h"
#include "core/with_origin.h"
#include "inputs/crs/crs_options.h"

namespace talus {
namespace {

/// A key may be spelt as a flag is, or as a recipe's key.
const Option& option_for_key(const OptionTable& table, std::string_view key) {
  std::vector<std::string> names;
  for (const Option& option : table.options()) {
    if (option.name == key || option.identifier() == key || option.recipe_key() == key)
      return option;
    names.push_back(option.name);
  }
  fail("a source has no setting \"{}\". Did you mean {}?", key, nearest_name(key, names));
}

}  // namespace

void add_fields(OptionTable& table, SourceSettings& settings) {
  table.section("Options", "ground");
  table.add("max-error", settings.max_error, "METRES", "The bound on the finest tiles' error",
            {.range = error_range});
  add_fields(table, settings.options);
  table.remove_if([](const Option& option) { return option.type == OptionType::pairs; });
}

void apply_settings(std::span<const std::string> texts, SourceSettings& settings) {
  if (texts.empty()) return;
  const OptionTable table = table_of(settings);
  std::map<const Option*, std::vector<std::string>> values;
  for (const std::string& text : texts) {
    const std::string_view key = key_of_setting(text);
    const Option& option = option_for_key(table, key);
    const bool has_value = key.size() < text.size();
    if (!has_value && option.type != OptionType::flag)
      fail("{0} needs a value, as in {0}={1}.", key, option.hint);
    values[&option].push_back(has_value ? text.substr(key.size() + 1) : "true");
  }
  for (const auto& [option, given] : values) option->set(parse_value(*option, given));
  table.check();
}

std::vector<std::string> settings_texts(SourceSettings settings) {
  const OptionTable table = table_of(settings);
  std::vector<std::string> texts;
  for (const Option& option : table.options()) {
    if (!option.is_default()) std::ranges::copy(settings_for(option), std::back_inserter(texts));
  }
  return texts;
}

bool is_for_single_sources(std::string_view option_name) { return option_name != "outside-height"; }

std::string checked_setting(const std::string& typed) {
  SourceSettings settings;
  apply_settings({&typed, 1}, settings);
  const OptionTable table = table_of(settings);
  const Option& option = option_for_key(table, key_of_setting(typed));
  if (!is_for_single_sources(option.name))
    fail("--{} is about the ground beyond all sources. Give it for the whole run.", option.name);
  read_crs_files(table);
  return settings_for(option).front();
}

SourceSettings settings_of(const SourceFile& file, SourceSettings run) {
  SourceOptions& options = run.options;
  if (!file.takes_run_crs) options.crs.clear();
  options.for_sources.clear();
  options.bounds.reset();
  options.around.reset();
  options.size = 0;
  with_origin(file.path, [&] { apply_settings(file.settings, run); });
  return run;
}

SourceOptions options_of(const SourceFile& file, const SourceOptions& run) {
  return settings_of(file, {run}).options;
}

std::string joining_key(const SourceFile& file) {
  constexpr auto shared = std::to_array<std::string_view>(
      {"max-error", "geoid", "bounds", "around", "size", "priority", "blend", "fill-distance",
       "weld", "cloud-surface", "classes", "widest-gap"});
  std::string key;
  for (const std::string_view name : shared)
    key += value_among(file.settings, name).value_or("") + '\n';
  return key;
}

}  // namespace talus
