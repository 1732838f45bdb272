#pragma once

#include <optional>
#include <string>

#include "core/feature.h"
#include "inputs/crs/crs.h"
#include "vectors/feature_tally.h"

namespace talus {

/// Turns one layer's geometry, as the file has it, into valid geometry in the target CRS.
class FeatureCleaner {
 public:
  struct Setup {
    /// The source, for messages.
    std::string name;
    /// Either may be empty.
    std::string source_crs;
    std::string target_crs;
    /// The area wanted, in the target CRS and in the source's.
    std::optional<Box2> area;
    std::optional<Box2> source_area;
  };

  explicit FeatureCleaner(Setup setup);

  /// False if the feature misses the area, or nothing is left of it. Throws Error for coordinates
  /// that cannot be in the source's CRS.
  [[nodiscard]] bool clean(Feature& feature, FeatureTally& tally) const;

 private:
  /// A set of flaws, with one bit for each Flaw.
  using Flaws = unsigned;

  [[nodiscard]] bool place(Feature& feature, Flaws& flaws) const;
  [[nodiscard]] bool reproject(Feature& feature) const;
  [[nodiscard]] bool meets_area(Feature& feature) const;
  static void repair(Feature& feature, Flaws& flaws);

  Setup setup_;
  Reprojection reprojection_;
  double height_unit_ = 1;
  bool from_degrees_ = false;
  bool to_degrees_ = false;
  /// In source units.
  double longest_edge_ = 0;
};

}  // namespace talus
