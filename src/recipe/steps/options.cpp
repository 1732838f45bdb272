#include "recipe/steps/options.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/option_text.h"
#include "core/with_origin.h"
#include "export/engines/engine_limits.h"
#include "export/scene/scene_files.h"
#include "export/targets.h"
#include "inputs/crs/crs.h"
#include "sources/source_settings.h"

namespace talus::recipes {
namespace {

/// The option's own range is checked afterwards.
double number_of(const Setting& setting, const Option& option) {
  if (!option.whole) return setting.any_number();
  constexpr double largest = std::numeric_limits<int>::max();
  return setting.integer({-largest, largest});
}

std::vector<double> numbers_of(const Setting& setting, const Option& option) {
  if (option.parts == 1) return {number_of(setting, option)};
  setting.expect_list(option.parts);
  std::vector<double> numbers;
  for (const Setting& item : setting.items) numbers.push_back(number_of(item, option));
  return numbers;
}

std::string text_for(const Setting& setting, Meaning means, const DataNames& data) {
  const std::string& text = setting.text();
  if (means == Meaning::crs) with_origin(setting.origin, [&] { return describe_crs(text); });
  if (means == Meaning::source) return data.locate_features(setting);
  const bool is_file =
      means == Meaning::path || (means == Meaning::geoid && text != "egm96" && text != "none");
  return is_file ? setting.path().string() : text;
}

OptionValue value_of(const Setting& setting, const Option& option, const DataNames& data) {
  switch (option.type) {
    case OptionType::flag:
      return setting.flag();
    case OptionType::numbers:
    case OptionType::bytes:
      return numbers_of(setting, option);
    case OptionType::text:
      return text_for(setting, option.traits.means, data);
    case OptionType::choice:
      if (setting.type == Setting::Type::number) return fmt::format("{}", setting.value);
      return option.words[setting.choice(setting.key, option.words)];
    case OptionType::list:
    case OptionType::pairs:
    case OptionType::names: {
      std::vector<std::string> texts;
      for (const Setting& item : setting.list()) {
        const bool is_number =
            option.type == OptionType::names && item.type == Setting::Type::number;
        texts.push_back(is_number ? fmt::format("{}", item.value)
                                  : text_for(item, option.traits.means, data));
      }
      return texts;
    }
    case OptionType::numbers_by_name: {
      std::map<std::string, double> numbers;
      for (const Setting& entry : setting.entries()) numbers[entry.key] = number_of(entry, option);
      return numbers;
    }
  }
  return {};
}

void check_area(const Setting& table, const SourceOptions& options, bool is_required) {
  if (const Setting* bounds = table.find("bounds"); bounds != nullptr && options.bounds) {
    const glm::dvec2 size = options.bounds->high - options.bounds->low;
    if (size.x == 0 || size.y <= 0) bounds->refuse("bounds are [west, south, east, north]");
  }
  if (const Setting* around = table.find("around"); around != nullptr && options.around) {
    if (std::abs(options.around->x) > 360 || std::abs(options.around->y) > 90)
      around->refuse("around is [longitude, latitude]");
  }
  const bool has_area = options.bounds || options.around || options.size > 0;
  if ((has_area || is_required) && (options.bounds.has_value() == options.around.has_value() ||
                                    options.around.has_value() != (options.size > 0))) {
    table.refuse(R"(an area is either "bounds", or "around" with "size")");
  }
}

}  // namespace

void read_options(TableReader& reader, std::string_view table_name, const OptionTable& options,
                  const DataNames& data) {
  for (const Option& option : options.options()) {
    if (!option.is_in_recipe_table(table_name)) continue;
    const Setting* setting = reader.take(option.recipe_key());
    if (setting == nullptr) continue;
    const OptionValue value = value_of(*setting, option, data);
    if (const std::string fault = option.fault_in(value); !fault.empty())
      setting->refuse(setting->key + " " + fault);
    option.set(value);
  }
}

void read_source_options(TableReader& ground, const Setting& recipe, const DataNames& data,
                         SourceOptions& options) {
  const OptionTable fields = table_of(options);
  read_options(ground, "ground", fields, data);
  ground.finish();
  for (const char* name : {"area", "repair"}) {
    const Setting* table = recipe.find(name);
    if (table == nullptr) continue;
    TableReader reader(*table);
    read_options(reader, name, fields, data);
    reader.finish();
    for (const Setting& entry : table->entries()) {
      if (ground.table().find(entry.key) != nullptr)
        entry.refuse(entry.key + " is in [ground] too. Give it once");
    }
  }
  const Setting* area = recipe.find("area");
  check_area(area != nullptr ? *area : ground.table(), options, area != nullptr);
}

std::string read_ground_source(const Setting& source, const DataNames& data,
                               SourceOptions& options) {
  if (source.type != Setting::Type::table) return data.locate(source);
  TableReader reader(source);
  const Setting* path = reader.take("path");
  SourceSettings settings;
  OptionTable fields = table_of(settings);
  fields.remove_if([](const Option& option) { return !is_for_single_sources(option.name); });
  read_options(reader, "ground", fields, data);
  reader.finish({"path"});
  check_area(source, settings.options, false);
  std::string located = data.locate(*path);
  for (const Option& option : fields.options()) {
    if (source.find(option.recipe_key()) == nullptr) continue;
    for (std::string& setting : settings_for(option))
      options.for_sources.emplace_back(located, std::move(setting));
  }
  return located;
}

ExportTarget read_export_target(const Setting& table) {
  const Setting* to = table.find("to");
  if (to == nullptr) {
    const Setting* output = table.find("output");
    if (const auto named = target_named_by(output != nullptr ? output->text() : "")) return *named;
    table.refuse(R"(an export needs a target, as in to = "unreal")");
  }
  std::vector<std::string> names;
  for (const auto& [name, target] : export_targets()) names.push_back(name);
  return export_targets()[to->choice("target", names)].second;
}

ExportOptions read_export_options(TableReader& reader, const DataNames& data) {
  const ExportTarget to = read_export_target(reader.table());
  ExportOptions options;
  OptionTable fields = table_of(options);
  fields.remove_if([to](const Option& option) { return !may_count_for(option, to); });
  read_options(reader, "export", fields, data);
  options.to = to;
  if (const Setting* size = reader.table().find("tile_size"))
    check_tile_size(to, options.engine, size->origin);
  if (std::string& imagery = options.tiles.page.imagery;
      !imagery.empty() && imagery != no_imagery) {
    const Setting& setting = *reader.table().find("imagery");
    if (!with_origin(setting.origin, [&] { return imagery_server(imagery, setting.folder); }))
      imagery = data.locate(setting);
  }
  return options;
}

}  // namespace talus::recipes
