#include "sources/stack/datums.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/option_text.h"
#include "core/text.h"
#include "inputs/crs/egm96.h"
#include "inputs/files/fingerprints.h"
#include "inputs/files/recording.h"

namespace talus {
namespace {

CrsInfo declared_by(const OpenedSource& source) { return describe_crs(source.declared_crs); }

/// As with a CRS, the run's geoid overrules a datum that a file names only if every file names one.
/// It also stands in for a grid that is missing.
std::string geoid_choice(const OpenedSource& source, bool all_declare, bool as_first_method) {
  const std::string& choice = source.settings.options.geoid;
  const CrsInfo declared = declared_by(source);
  if (choice.empty()) return as_first_method && declared.vertical_name.empty() ? "none" : "";
  const bool counts = all_declare || as_first_method || lower_case(choice) == "none" ||
                      value_among(source.files.front().settings, "geoid") ||
                      !Geoid::is_installed(declared);
  return counts ? choice : "";
}

/// A grid is told by its contents, and not by its folder.
std::string fingerprint_of_geoid(const std::string& choice, const Geoid& geoid) {
  if (std::error_code a_name; !std::filesystem::is_regular_file(choice, a_name))
    return geoid.name();
  return fingerprint_of_opening([&choice] { record_file(choice); });
}

void note_conversion(const OpenedSource& source, const std::string& choice, const Geoid& geoid,
                     Summary& summary) {
  summary.note(
      choice.empty() && declared_by(source).vertical.empty()
          ? "Heights with no declared datum were taken to be above sea level (EGM96), and "
            "converted to the ellipsoid; --geoid none keeps them."
          : fmt::format("Heights were converted from \"{}\" to the ellipsoid.", geoid.name()));
}

/// The datum of sources whose heights are all kept.
std::string kept_datum(std::span<const OpenedSource> sources, Summary& summary) {
  std::set<std::string> names;
  for (const OpenedSource& source : sources) names.insert(declared_by(source).vertical_name);
  names.erase("");
  if (names.size() > 1) {
    summary.warn(
        "The sources declare different vertical datums, and their heights were not converted.");
  }
  return names.size() == 1 ? *names.begin() : "";
}

}  // namespace

Datums settle_datums(std::span<const OpenedSource> sources, const StackRequest& request,
                     Summary& summary) {
  const bool on_globe = request.frame == Frame::globe;
  const bool all_declare = std::ranges::none_of(sources, [](const OpenedSource& source) {
    return declared_by(source).vertical_name.empty();
  });
  std::vector<std::string> choices;
  size_t on_ellipsoid = 0;
  for (const OpenedSource& source : sources) {
    choices.push_back(geoid_choice(source, all_declare, request.as_first_method));
    on_ellipsoid += Geoid::is_none(choices.back(), declared_by(source)) ? 1 : 0;
  }
  const auto is_placed = [](const OpenedSource& source) { return !source.declared_crs.empty(); };
  const bool converts =
      on_ellipsoid < sources.size() && (on_globe || (on_ellipsoid > 0 && !request.as_first_method &&
                                                     std::ranges::any_of(sources, is_placed)));

  Datums datums;
  datums.geoids.resize(sources.size());
  datums.fingerprints.resize(sources.size());
  datums.name = converts ? ellipsoid_datum : kept_datum(sources, summary);
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const Geoid>> found;
  for (size_t i = 0; i < sources.size() && converts; ++i) {
    const CrsInfo declared = declared_by(sources[i]);
    const auto [entry, is_new] = found.try_emplace({choices[i], declared.vertical_name});
    if (is_new) entry->second = Geoid::find(choices[i], declared, sources[i].files.front().path);
    if (!entry->second) continue;
    datums.geoids[i] = entry->second;
    datums.fingerprints[i] = fingerprint_of_geoid(choices[i], *entry->second);
    note_conversion(sources[i], choices[i], *entry->second, summary);
  }
  const auto is_none = [](const std::string& choice) { return lower_case(choice) == "none"; };
  if (on_globe && !std::ranges::all_of(choices, is_none))
    datums.sea = egm96(sources.front().files.front().path);
  return datums;
}

}  // namespace talus
