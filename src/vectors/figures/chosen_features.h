#pragma once

#include <functional>
#include <span>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "vectors/attribute_filter.h"
#include "vectors/figures/feature_choice.h"

/// Reads the features that several choices take, each source once.
namespace talus {

/// Features are read at least so many metres beyond the terrain.
inline constexpr double least_reading_margin = 128;

/// One feature, and the choices that name its source.
struct ChosenFeature {
  struct Chooser {
    const FeatureChoice* choice = nullptr;
    /// As the source spells it, which may be in another case or with a namespace.
    std::string layer;
    AttributeFilter filter;
  };

  const Feature& feature;
  std::span<const Chooser> choosers;
  bool is_openstreetmap = false;

  [[nodiscard]] bool is_taken_by(const FeatureChoice& choice) const;
  /// Whether it is a bridge or a tunnel that the choice would take if it lay on the ground.
  [[nodiscard]] bool is_taken_but_for_its_span(const FeatureChoice& choice) const;
  /// Whether OpenStreetMap has it underground or covered, by a tag that the filter does not name.
  [[nodiscard]] bool is_hidden_from(const FeatureChoice& choice) const;

 private:
  [[nodiscard]] const Chooser* chooser_in_layer(const FeatureChoice& choice) const;
};

struct FeatureReading {
  std::string crs;
  Box2 extent;
  bool line_heights = false;
  /// A choice whose features' attributes are all passed on, and so must all be text.
  const FeatureChoice* with_all_fields = nullptr;
};

void read_chosen_features(std::span<const FeatureChoice* const> choices,
                          const FeatureReading& reading,
                          const std::function<void(const ChosenFeature&)>& visit, Summary& summary,
                          const RunOptions& run);

/// Checks the layers and fields of files, without reading features. Throws an Error that starts
/// with the choice's origin.
void check_choices(std::span<const FeatureChoice* const> choices);

/// Whether `path` is a URL or a server's address rather than a file.
[[nodiscard]] bool is_remote(const std::string& path);

/// The metres across a line that the choice takes. Zero if the choice gives it none.
[[nodiscard]] double chosen_width(const Feature& feature, const FeatureChoice& choice);

}  // namespace talus
