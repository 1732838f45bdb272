#pragma once

#include <map>

#include "inputs/files/download.h"
#include "paint/rules.h"
#include "recipe/rules/setting.h"

namespace talus::recipes {

/// The [data] table: names for files and servers, and for selections of their features. Wherever a
/// source is expected, it may be such a name, a path, or a table that narrows one of them.
class DataNames {
 public:
  /// Without `downloads`, URLs are left as they are.
  explicit DataNames(Downloads* downloads) : downloads_(downloads) {}

  /// Adds a [data] table's names. Those given earlier win, so that a file overrides what it
  /// includes.
  void define(const Setting& table);
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }

  /// A path, or that of a URL's download.
  [[nodiscard]] std::string locate(const Setting& setting) const;
  /// As `locate`, but an address that may give its features page by page is left as it is.
  [[nodiscard]] std::string locate_features(const Setting& setting) const;
  /// Reads the keys `source` and `crs`.
  [[nodiscard]] DataSource source(TableReader& reader);
  [[nodiscard]] FeatureChoice features(const Setting& setting, FeatureChoice::Take take);
  /// Reads `source`, `crs`, `encoding`, `layer`, `where` and `width` from a table that has other
  /// keys too.
  void select(TableReader& reader, FeatureChoice& choice, int depth = 0);
  /// Reads `width_from` and `widths`.
  static void read_widths(TableReader& reader, FeatureChoice& choice);
  /// Takes the data named "osm", for a table that names no source.
  void follow_osm(const Setting& table, FeatureChoice& choice);

  /// Changes with each named entry that has been used so far.
  [[nodiscard]] uint64_t fingerprint() const { return fingerprint_; }
  [[nodiscard]] bool was_used(const std::string& name) const;

 private:
  void refine(const Setting& setting, FeatureChoice& choice, int depth);
  void follow(const Setting& name, FeatureChoice& choice, int depth);
  [[nodiscard]] std::string downloaded(const std::string& path, const std::string& origin) const;

  Downloads* downloads_;
  std::map<std::string, Setting> entries_;
  std::vector<std::string> used_;
  uint64_t fingerprint_ = 0;
};

}  // namespace talus::recipes
