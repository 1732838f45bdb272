#pragma once

#include "sources/stack/ranked_sources.h"

namespace talus {

/// How the sources' heights come into one datum.
struct Datums {
  /// For each source: what is added to its heights, or null.
  std::vector<std::shared_ptr<const Geoid>> geoids;
  /// For each source: text that changes when that does.
  std::vector<std::string> fingerprints;
  /// As SourceStack has them.
  std::string name;
  std::shared_ptr<const Geoid> sea;
};

/// Throws an Error if a geoid is needed whose grid is missing.
[[nodiscard]] Datums settle_datums(std::span<const OpenedSource> sources,
                                   const StackRequest& request, Summary& summary);

}  // namespace talus
