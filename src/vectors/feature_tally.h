#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "talus/core/summary.h"

namespace talus {

/// What can be wrong with a feature.
enum class Flaw : uint8_t {
  no_geometry,
  not_finite,
  no_image,
  no_extent,
  open_ring,
  repeated_points,
  invalid_polygon,
  wrapped,
};

/// Counts flawed features, and keeps the ids of the first few.
class FeatureTally {
 public:
  /// An extract cuts ways off at its edge, which leaves rings open, crossed or empty. That is
  /// nothing for the user to mend.
  explicit FeatureTally(bool is_extract) : is_extract_(is_extract) {}

  void add(Flaw flaw, const std::string& layer, int64_t id);
  /// Adds a count for each flaw, and a warning or note that starts with `source` and lists the ids,
  /// by layer if the source has several.
  void report(const std::string& source, bool several_layers, Summary& summary) const;

 private:
  struct Entry {
    int64_t count = 0;
    /// The first few, each with its layer.
    std::vector<std::pair<std::string, int64_t>> ids;
  };
  bool is_extract_;
  std::map<Flaw, Entry> entries_;
};

/// As in "features 3, 8 and 12 more", of `count` in all.
[[nodiscard]] std::string feature_ids_in_words(const std::vector<std::string>& ids, int64_t count);

/// How many ids a message lists.
inline constexpr size_t most_listed_ids = 20;

}  // namespace talus
