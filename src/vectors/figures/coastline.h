#pragma once

#include <vector>

#include "core/feature.h"
#include "talus/core/summary.h"
#include "vectors/figures/feature_choice.h"

namespace talus {

/// OpenStreetMap's coastline, which is lines with the land on their left, as areas.
class Coastline {
 public:
  /// Areas are taken to be islands.
  void add(const Feature& feature);

  /// The sea or the land inside `box`. Where a line ends inside the box, as in a cropped extract,
  /// only what lies off the mapped part is given, and `summary` gets a note.
  [[nodiscard]] std::vector<Polygon> side(FeatureChoice::CoastSide side, const Box2& box,
                                          Summary& summary) const;

 private:
  std::vector<std::vector<glm::dvec2>> lines_;
};

}  // namespace talus
