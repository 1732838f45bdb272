#include "geometry/survey/drape_strokes.h"

#include <algorithm>

#include "geometry/survey/ground_finder.h"
#include "geometry/survey/work_allowance.h"

namespace talus {
namespace {

/// Beyond the ground, parts are made about as long as it is far, so that they follow its edge.
void add_draped_part(const GroundFinder& finder, const SurveyStroke& part,
                     std::vector<SurveyStroke>& draped) {
  constexpr double shortest_halved = 100;
  if (part.from.place == part.to.place) return;
  const double length = glm::length(glm::dvec2(part.to.place - part.from.place));
  if (length > shortest_halved) {
    const glm::ivec2 place = (part.from.place + part.to.place) / 2;
    const GroundFinder::Reading reading = finder.at(place);
    if (reading.distance > 2 && length > std::max(reading.distance, reading.grain)) {
      const SurveyMark middle{place, reading.height};
      add_draped_part(finder, {part.from, middle, part.kind, part.ring}, draped);
      add_draped_part(finder, {middle, part.to, part.kind, part.ring}, draped);
      return;
    }
  }
  draped.push_back(part);
}

}  // namespace

void drape_strokes(const SurveyMesh& ground, std::span<const SurveyStroke> strokes,
                   std::vector<SurveyStroke>& draped) {
  if (strokes.empty()) return;
  const GroundFinder finder(ground);
  WorkAllowance allowance(ground.vertex_count() / 4 + strokes.size());
  for (const SurveyStroke& stroke : strokes) {
    const size_t count = draped.size();
    std::vector<SurveyMark> stops = finder.crossings(stroke);
    stops.push_back({stroke.to.place, finder.at(stroke.to.place).height});
    SurveyMark before{stroke.from.place, finder.at(stroke.from.place).height};
    for (const SurveyMark& stop : stops) {
      add_draped_part(finder, {before, stop, SurveyEdge::draped, stroke.ring}, draped);
      before = stop;
    }
    allowance.spend(100 * (draped.size() - count));
  }
}

}  // namespace talus
