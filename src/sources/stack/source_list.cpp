#include "sources/stack/source_list.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/credentials.h"
#include "core/fail.h"
#include "core/option_text.h"
#include "core/with_origin.h"
#include "inputs/crs/crs.h"
#include "inputs/files/input_state.h"
#include "sources/las/las_file.h"
#include "sources/mesh/mesh_input.h"
#include "sources/mesh/mesh_sink.h"
#include "sources/raster/raster_file.h"
#include "sources/survey/survey_listing.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

std::string plain_path(const std::string& path) {
  std::error_code ignored;
  return (fs::absolute(path, ignored) / "").lexically_normal().string();
}

/// Whether `name` is the file, or a folder, zip file or address that it came from.
bool leads_to(const std::string& name, const SourceFile& file) {
  const std::string outermost = outermost_file(file.path);
  return file.path == name || outermost == name || outermost == "/vsicurl/" + name ||
         plain_path(outermost).starts_with(plain_path(name));
}

/// A name that is no source's path may be a pattern, or a file's name without its folders.
std::vector<size_t> files_named(const std::string& name, std::span<const SourceFile> files) {
  const auto those = [&](const auto& matches) {
    std::vector<size_t> found;
    for (size_t i = 0; i < files.size(); ++i) {
      if (matches(files[i])) found.push_back(i);
    }
    return found;
  };
  if (name.empty()) return {};
  std::vector<size_t> found = those([&](const SourceFile& file) { return leads_to(name, file); });
  if (!found.empty()) return found;
  return those([&](const SourceFile& file) {
    return std::ranges::any_of(std::array{file.path, outermost_file(file.path)},
                               [&](const std::string& path) {
                                 return name_matches(name, path) || name_matches("*/" + name, path);
                               });
  });
}

void add_own_settings(std::span<SourceFile> files, const SourceOptions& options) {
  for (const auto& given : options.for_sources) {
    const std::string origin = fmt::format("--for {} {}", given.first, given.second);
    const std::string setting = with_origin(origin, [&] { return checked_setting(given.second); });
    const std::vector<size_t> named = files_named(given.first, files);
    if (named.empty()) {
      fail("{}: no source is named so. Give a source's path, as in {}, or a pattern with *.",
           origin, files.front().path);
    }
    for (const size_t i : named) files[i].settings.push_back(setting);
  }
}

std::string crs_declared_by(SourceFile file, const SourceOptions& run) {
  file.takes_run_crs = false;
  Summary said_again_later;
  if (file.kind == SourceKind::cloud) return LasFile(file.path, said_again_later).header().crs;
  return file.kind == SourceKind::mesh
             ? declared_mesh_crs(file, run)
             : open_raster(file, options_of(file, run), said_again_later)->grid().crs;
}

/// The run's CRS is for the files that declare none. If there is no such file, it can only have
/// been meant to overrule.
void settle_run_crs(std::span<SourceFile> files, const SourceOptions& options, Summary& summary) {
  if (options.crs.empty()) return;
  std::vector<std::pair<SourceFile*, std::string>> declaring;
  bool is_needed = false;
  for (SourceFile& file : files) {
    if (value_among(file.settings, "source-crs")) continue;
    std::string declared = crs_declared_by(file, options);
    is_needed = is_needed || declared.empty();
    if (!declared.empty()) declaring.emplace_back(&file, std::move(declared));
  }
  bool has_warned = false;
  for (const auto& [file, declared] : declaring) {
    file->takes_run_crs = !is_needed;
    if (is_needed || has_warned || same_crs(declared, options.crs)) continue;
    summary.warn(fmt::format(
        "{}: it declares {}, and was taken to be in {}. Every source declares a CRS, so "
        "--source-crs overrules them all; --for SOURCE crs=CRS overrules one.",
        file->path, describe_crs(declared).name, describe_crs(options.crs).name));
    has_warned = true;
  }
}

/// For each file, the place of its record: the one with its path, or else with its name, or else at
/// its own place if no file has a record by name. The count of records stands for none.
std::vector<size_t> records_of(std::span<const SourceFile> files,
                               std::span<const SourceRecord> records) {
  const auto name_of = [](const std::string& path) {
    return file_name_of(path.substr(0, path.find('?')));
  };
  std::multimap<std::string, size_t> unused;
  for (size_t i = 0; i < records.size(); ++i) unused.emplace(name_of(records[i].path), i);
  std::vector<size_t> places;
  for (const SourceFile& file : files) {
    const auto [first, end] = unused.equal_range(name_of(file.path));
    auto found = std::find_if(first, end, [&](const auto& entry) {
      return plain_path(records[entry.second].path) == plain_path(without_credentials(file.path));
    });
    if (found == end) found = first;
    places.push_back(found == end ? records.size() : found->second);
    if (found != end) unused.erase(found);
  }
  if (unused.size() == records.size() && files.size() == records.size())
    for (size_t i = 0; i < places.size(); ++i) places[i] = i;
  return places;
}

}  // namespace

void give_settings(std::span<SourceFile> files, const SourceOptions& options, Summary& summary) {
  add_own_settings(files, options);
  settle_table_kinds(files, options);
  settle_run_crs(files, options, summary);
}

RecalledGround recall_ground(const LayerInfo& made, std::span<const std::string> arguments,
                             const SourceOptions& given, Summary& summary) {
  RecalledGround ground;
  with_origin("the terrain's record of its sources",
              [&] { apply_settings(made.source_settings, ground.settings); });
  if (given.around) ground.settings.options.bounds.reset();
  apply_settings(settings_texts({given}), ground.settings);

  const std::vector<SourceFile> listed = list_sources(arguments, summary);
  const std::vector<size_t> places = records_of(listed, made.sources);
  std::multimap<size_t, SourceFile> in_order;
  for (size_t i = 0; i < listed.size(); ++i) in_order.emplace(places[i], listed[i]);
  for (auto& [place, file] : in_order) {
    if (place < made.sources.size()) file.settings = made.sources[place].settings;
    ground.files.push_back(std::move(file));
  }
  add_own_settings(ground.files, given);
  settle_table_kinds(ground.files, ground.settings.options);
  Summary said_when_made;
  settle_run_crs(ground.files, ground.settings.options, said_when_made);
  return ground;
}

SourceOptions options_for_files(SourceOptions options, std::span<const SourceFile> files) {
  std::erase_if(options.for_sources,
                [&](const auto& given) { return files_named(given.first, files).empty(); });
  return options;
}

}  // namespace talus
