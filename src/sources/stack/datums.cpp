#include "sources/stack/datums.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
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
                     bool to_sea, Summary& summary) {
  summary.note(choice.empty() && declared_by(source).vertical.empty()
                   ? "Heights with no declared datum were taken to be above sea level (EGM96), and "
                     "converted to the ellipsoid; --geoid none keeps them."
                   : fmt::format("Heights were converted from \"{}\" to {}.", geoid.name(),
                                 to_sea ? "EGM96" : "the ellipsoid"));
}

/// Takes heights from one geoid to another.
class GeoidDifference final : public Geoid {
 public:
  GeoidDifference(std::shared_ptr<const Geoid> from, std::shared_ptr<const Geoid> to)
      : from_(std::move(from)), to_(std::move(to)) {}

  [[nodiscard]] std::vector<double> undulations(std::span<const LonLat> places) const override {
    std::vector<double> metres = from_->undulations(places);
    std::ranges::transform(metres, to_->undulations(places), metres.begin(), std::minus());
    return metres;
  }
  [[nodiscard]] std::string name() const override { return from_->name(); }

 private:
  std::shared_ptr<const Geoid> from_;
  std::shared_ptr<const Geoid> to_;
};

/// Whether the user has given some sources a geoid that others are not above.
bool names_several_geoids(std::span<const OpenedSource> sources,
                          std::span<const std::string> choices) {
  std::set<std::string> geoids;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string name =
        choices[i].empty() ? declared_by(sources[i]).vertical_name : choices[i];
    geoids.insert(name.empty() || lower_case(name) == "egm96" ? egm96_name : name);
  }
  return geoids.size() > 1 && std::ranges::count(choices, "") < std::ssize(choices);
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
  const bool may_convert = !request.as_first_method && std::ranges::any_of(sources, is_placed);
  const bool to_ellipsoid =
      on_ellipsoid < sources.size() && (on_globe || (on_ellipsoid > 0 && may_convert));
  const bool to_sea =
      !on_globe && on_ellipsoid == 0 && may_convert && names_several_geoids(sources, choices);
  const bool converts = to_ellipsoid || to_sea;

  Datums datums;
  datums.geoids.resize(sources.size());
  datums.fingerprints.resize(sources.size());
  datums.name = to_ellipsoid ? ellipsoid_datum : to_sea ? egm96_name : kept_datum(sources, summary);
  // An export takes that name to mean that no recorded geoid is still to be applied.
  if (!converts && datums.name == egm96_name && !choices.front().empty()) datums.name.clear();
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const Geoid>> found;
  for (size_t i = 0; i < sources.size() && converts; ++i) {
    const CrsInfo declared = declared_by(sources[i]);
    const auto [entry, is_new] = found.try_emplace({choices[i], declared.vertical_name});
    if (is_new) entry->second = Geoid::find(choices[i], declared, sources[i].files.front().path);
    const std::shared_ptr<const Geoid>& geoid = entry->second;
    if (!geoid || (to_sea && geoid->name() == egm96_name)) continue;
    datums.geoids[i] =
        to_sea ? std::make_shared<GeoidDifference>(geoid, egm96(sources[i].files.front().path))
               : geoid;
    datums.fingerprints[i] = fingerprint_of_geoid(choices[i], *geoid) + datums.name;
    note_conversion(sources[i], choices[i], *geoid, to_sea, summary);
  }
  const auto is_none = [](const std::string& choice) { return lower_case(choice) == "none"; };
  if (on_globe && !std::ranges::all_of(choices, is_none))
    datums.sea = egm96(sources.front().files.front().path);
  return datums;
}

}  // namespace talus
