#include "recipe/rules/data_names.h"

#include <algorithm>

#include "core/with_origin.h"
#include "inputs/files/web_address.h"
#include "inputs/text/decoder.h"
#include "vectors/attribute_filter.h"
#include "vectors/feature_server.h"
#include "vectors/figures/figure_set.h"
#include "vectors/figures/selection_keys.h"

namespace talus::recipes {
namespace {

constexpr int longest_name_chain = 8;
constexpr Limits width_limits{0, 10000};

}  // namespace

void DataNames::define(const Setting& table) {
  for (const Setting& entry : table.entries()) entries_.emplace(entry.key, entry);
}

bool DataNames::was_used(const std::string& name) const {
  return std::ranges::count(used_, name) > 0;
}

std::string DataNames::locate(const Setting& setting) const {
  const std::string& text = setting.text();
  return is_remote(text) ? downloaded(text, setting.origin) : setting.path().string();
}

std::string DataNames::locate_features(const Setting& setting) const {
  if (is_feature_server(setting.text())) return setting.text();
  std::string located = locate(setting);
  // An address with a file's ending may yet give its features page by page.
  const bool is_copy = is_web_address(setting.text()) && located != setting.text();
  return is_copy && may_be_one_page(located) ? setting.text() : located;
}

std::string DataNames::downloaded(const std::string& path, const std::string& origin) const {
  if (!is_web_address(path) || downloads_ == nullptr) return path;
  return with_origin(origin, [&] { return downloads_->copy_of(path); });
}

DataSource DataNames::source(TableReader& reader) {
  FeatureChoice choice;
  if (const Setting* name = reader.take("source")) follow(*name, choice, 0);
  reader.read("crs", choice.source.crs);
  choice.source.origin = reader.table().origin;
  // An image is one file, whatever its address looks like.
  choice.source.path = downloaded(choice.source.path, choice.source.origin);
  return choice.source;
}

FeatureChoice DataNames::features(const Setting& setting, FeatureChoice::Take take) {
  FeatureChoice choice;
  choice.take = take;
  // A fault in what a built-in rule reads is reported where the user named the file.
  if (!setting.is_built_in()) choice.source.origin = setting.origin;
  refine(setting, choice, 0);
  if (take == FeatureChoice::Take::lines && choice.width + choice.grow == 0 &&
      !choice.mapped_width && choice.width_from.empty()) {
    setting.refuse(R"(lines need a "width" in metres)");
  }
  return choice;
}

void DataNames::follow(const Setting& name, FeatureChoice& choice, int depth) {
  const auto found = entries_.find(name.text());
  // In `roads = "roads"`, the value is a path.
  if (found != entries_.end() && &found->second != &name) {
    if (depth > longest_name_chain)
      name.refuse("the names in [data] refer to each other in a circle");
    used_.push_back(found->first);
    fingerprint_ = found->second.fingerprint(fingerprint_);
    refine(found->second, choice, depth + 1);
    return;
  }
  choice.source.path = locate_features(name);
  if (choice.source.origin.empty()) choice.source.origin = name.origin;
  choice.source.refresh = downloads_ != nullptr && downloads_->refreshes();
  std::error_code ignored;
  if (name.words.find_first_of("./:\\") != std::string::npos ||
      std::filesystem::exists(choice.source.path, ignored))
    return;
  if (name.words == "osm") {
    name.refuse(
        R"(these rules need an OpenStreetMap file. Give osm = "FILE" under [data]. Or give --osm FILE)");
  }
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [known, entry] : entries_) names.push_back(known);
  name.refuse_name("data name", name.words, names);
}

void DataNames::select(TableReader& reader, FeatureChoice& choice, int depth) {
  if (const Setting* name = reader.take("source")) follow(*name, choice, depth);
  reader.read("crs", choice.source.crs);
  if (const Setting* encoding = reader.take("encoding")) {
    choice.source.encoding = encoding->text();
    with_data_origin({encoding->origin}, [&] { check_encoding(encoding->words); });
  }
  reader.read("layer", choice.layer);
  if (const Setting* width = reader.take("width")) {
    choice.mapped_width = width->type == Setting::Type::text && width->words == "mapped";
    choice.width = choice.mapped_width ? 0 : width->number(width_limits);
  }
  const Setting* where = reader.take("where");
  if (where == nullptr || where->text().empty()) return;
  with_origin(where->origin, [&] { return AttributeFilter(where->words); });
  choice.where =
      choice.where.empty() ? where->words : "(" + choice.where + ") AND (" + where->words + ")";
  if (!where->is_built_in()) choice.source.origin = where->origin;
}

void DataNames::read_widths(TableReader& reader, FeatureChoice& choice) {
  reader.read("width_from", choice.width_from);
  const Setting* widths = reader.take("widths");
  if (widths == nullptr) return;
  for (const Setting& width : widths->entries())
    choice.widths[width.key] = width.number(width_limits);
  if (choice.width_from.empty())
    widths->refuse(R"(widths needs "width_from", the attribute that it looks up)");
}

void DataNames::follow_osm(const Setting& table, FeatureChoice& choice) {
  follow(
      {.type = Setting::Type::text, .origin = table.origin, .folder = table.folder, .words = "osm"},
      choice, 0);
}

void DataNames::refine(const Setting& setting, FeatureChoice& choice, int depth) {
  if (setting.type == Setting::Type::text) {
    follow(setting, choice, depth);
    return;
  }
  TableReader reader(setting);
  select(reader, choice, depth);
  read_widths(reader, choice);
  reader.read("network", choice.is_network);
  reader.choose<FeatureChoice::CoastSide>("side", {"sea", "land"}, choice.side);
  reader.read("grow", choice.grow, width_limits);
  if (choice.take == FeatureChoice::Take::all) reader.read("distance", choice.grow, width_limits);
  reader.read("fade", choice.fade, width_limits);
  reader.read("ragged", choice.ragged, {0, 1});
  reader.finish({"source"});
}

}  // namespace talus::recipes
