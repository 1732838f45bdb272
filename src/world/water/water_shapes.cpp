#include <numbers>

#include "world/earthworks/outlines.h"
#include "world/network/centre_lines.h"
#include "world/solids/prisms.h"
#include "world/solids/ribbon.h"
#include "world/water/waters.h"

namespace talus {
namespace {

/// A narrower bed would miss the samples.
double carved_half(const Way& river, double spacing) {
  return std::max(river.half_width(), 0.75 * spacing);
}

std::vector<CentreLine> open_rivers(const Network& rivers) {
  std::vector<CentreLine> lines = centre_lines(rivers, SolveStage::roads);
  std::erase_if(lines,
                [](const CentreLine& line) { return !line.way->is_built || !line.way->is_open(); });
  return lines;
}

}  // namespace

double Waters::level_of(const WaterBody& body, glm::dvec2 point) const {
  double level = body.level;
  double least = INFINITY;
  for (const uint32_t number : body.links) {
    const Network::Link& link = rivers_.links()[number];
    const double share = nearest_along(rivers_.place(link.from), rivers_.place(link.to), point);
    const double away =
        glm::distance(point, glm::mix(rivers_.place(link.from), rivers_.place(link.to), share));
    if (away >= least) continue;
    least = away;
    level = std::lerp(rivers_.heights[link.from], rivers_.heights[link.to], share);
  }
  return level;
}

WaterBeds::Plan Waters::beds(const Box2& area, double spacing, double source_detail) const {
  constexpr Banks coast{.cut_slope = 3, .fill_slope = 0.1};
  // The sources may have the sea as far inland as this, and any lower land beyond is real.
  const double doubtful = std::min(2 * source_detail, 250.0);
  constexpr Banks river_banks{.cut_slope = 1, .fill_slope = 0.5};
  const double shoulder = std::numbers::sqrt2 * spacing;
  WaterBeds::Plan plan;
  for (const WaterBody& body : bodies_) {
    const LevelAt level = [&](glm::dvec2 point) { return level_of(body, point); };
    const bool flows = body.kind == WaterBody::Kind::river;
    add_area_faces(body.outline, area, flows ? 32 : 256, level, plan.faces);
    add_outline_strips(
        body.outline, area, flows ? 16 : 64, level,
        {{}, {}, 0, shoulder, body.kind == WaterBody::Kind::sea ? coast : river_banks},
        plan.shores);
  }
  for (const WaterBody& body : bodies_) {
    if (body.kind != WaterBody::Kind::sea) continue;
    add_outline_strips(
        body.outline, area, 256, [&](glm::dvec2 /*point*/) { return body.level; },
        {{}, {}, doubtful, 0, coast}, plan.aprons);
  }
  for (const CentreLine& line : open_rivers(rivers_)) {
    for (size_t i = 1; i < line.points.size(); ++i) {
      plan.rivers.emplace_back(line.points[i - 1], line.points[i], carved_half(*line.way, spacing),
                               shoulder, river_banks);
    }
  }
  return plan;
}

std::vector<Facet> Waters::surface(const WaterBeds::Plan& beds, double spacing) const {
  constexpr double same_water = 1;
  std::vector<Facet> whole;
  for (const GroundFace& face : beds.faces) whole.push_back(facet_in_plan(face.corners));
  for (const CentreLine& line : open_rivers(rivers_)) {
    // Its edges reach in under the banks.
    const double half = carved_half(*line.way, spacing) + spacing / 2;
    for (const Facet& triangle : ribbon_triangles(ribbon_of(line.points, half)))
      whole.push_back(facet_in_plan(corners_of(triangle)));
  }
  std::vector<Prism> prisms;
  for (const Facet& facet : whole) prisms.push_back({corners_of(facet), -same_water, same_water});
  const Prisms taken(std::move(prisms));
  std::vector<Facet> parts;
  for (size_t i = 0; i < whole.size(); ++i)
    std::ranges::move(taken.outside(std::move(whole[i]), i), std::back_inserter(parts));
  return parts;
}

}  // namespace talus
