#include "world/plan/world_plan.h"

#include <numbers>

#include "core/progress.h"
#include "inputs/crs/egm96.h"
#include "world/earthworks/earthworks.h"
#include "world/earthworks/outlines.h"
#include "world/network/overpasses.h"
#include "world/network/road_terms.h"
#include "world/plan/world_features.h"

namespace talus {
namespace {

/// Metres over a tunnel's road from which ground is in the way. Its approach may rise by less.
constexpr double least_obstacle = 0.6;
constexpr double level_face_side = 256;

double sea_level_for(const WorldRules& rules, const TerrainTable& table) {
  if (!rules.water || rules.water->sea_level) return rules.water ? *rules.water->sea_level : 0;
  if (table.vertical_datum != ellipsoid_datum || table.crs.empty()) return 0;
  const LonLat middle(Reprojection(table.crs, wgs84_crs).apply(table.extent.centre()));
  return egm96(rules.water->features.source.origin)->undulation(middle);
}

bool is_near(const CentreLine& line, const Box2& area) {
  Box2 box;
  for (const glm::dvec3& point : line.points) box.add(glm::dvec2(point));
  return box.intersects(area);
}

/// A coastline's direction says which side is the sea, and a wrong one would drown the land.
void warn_of_reversed_coast(const WorldPlan& plan, const Terrain& survey, Summary& summary) {
  constexpr int across = 16;
  constexpr double telling_difference = 5;
  std::vector<Figure> seas;
  for (const WaterBody& body : plan.waters.bodies()) {
    if (body.kind == WaterBody::Kind::sea) seas.push_back(Figure::area(body.outline.rings));
  }
  // The sums and the counts of heights on land, and at sea.
  std::array<glm::dvec2, 2> sides{glm::dvec2(0), glm::dvec2(0)};
  for (int i = 0; i < across * across && !seas.empty(); ++i) {
    const glm::ivec2 cell(i % across, i / across);
    const glm::dvec2 point =
        plan.extent.low + plan.extent.size() * (glm::dvec2(cell) + 0.5) / double{across};
    const bool is_sea =
        std::ranges::any_of(seas, [&](const Figure& sea) { return sea.encloses(point); });
    if (const auto height = survey.height(point))
      sides.at(is_sea ? 1 : 0) += glm::dvec2(*height, 1);
  }
  if (sides[0].y > 0 && sides[1].y > 0 &&
      sides[1].x / sides[1].y > sides[0].x / sides[0].y + telling_difference) {
    summary.warn(
        "The sea has been laid on higher ground than the land. A coastline must be drawn with the "
        "land on its left.");
  }
}

/// Turns solved heights into passes over the ground.
class PassPlanner {
 public:
  PassPlanner(WorldPlan& plan, const Terrain& survey, Summary& summary)
      : plan_(plan),
        survey_(survey),
        summary_(summary),
        area_(plan.extent.grown(2 * plan.spacing)),
        shoulder_(std::numbers::sqrt2 * plan.spacing),
        lines_(centre_lines(plan.roads, SolveStage::shaped_paths)) {
    std::ranges::move(centre_lines(plan.waters.rivers(), SolveStage::roads),
                      std::back_inserter(lines_));
  }

  void add_shape(const ShapeRule& rule, std::span<const Polygon> areas, double detail) {
    Earthworks::Plan works;
    for (const CentreLine& line : lines_) {
      const auto taken =
          std::ranges::find(line.way->shaped_by, &rule, [](const auto& by) { return by.first; });
      const bool flows = line.way->kind->traffic == Traffic::water;
      if (taken == line.way->shaped_by.end() || !is_near(line, area_) ||
          line.way->tags.span == SpanKind::tunnel || (flows && !line.way->is_open()))
        continue;
      add_strips(line, {{}, {}, taken->second / 2, shoulder_, rule.banks}, rule.offset,
                 line.way->is_open() ? works.strips : works.decks);
      summary_.count("lines_graded");
    }
    for (const Polygon& area : areas) add_area(rule, area, detail, works);
    if (works.strips.empty() && works.faces.empty())
      summary_.warn(rule.origin + ": this rule shapes nothing on the terrain.");
    plan_.ground.passes.push_back(std::make_shared<Earthworks>(std::move(works)));
  }

  void add_water(double source_detail) {
    WaterBeds::Plan beds = plan_.waters.beds(area_, plan_.spacing, source_detail);
    plan_.water_surface = plan_.waters.surface(beds, plan_.spacing);
    plan_.ground.passes.push_back(std::make_shared<WaterBeds>(std::move(beds)));
  }

  void add_roads(const Banks& banks) {
    std::erase_if(lines_, [&](const CentreLine& line) {
      return !line.way->is_built || line.way->kind->traffic == Traffic::water ||
             !is_near(line, area_.grown(2 * widest_slope));
    });
    plan_.pavement = Pavement(lines_);
    Earthworks::Plan works;
    for (const CentreLine& line : lines_) {
      const Way& way = *line.way;
      const Strip like({}, {}, way.half_width(), shoulder_ + (way.is_open() ? 0 : verge_width),
                       banks);
      if (way.tags.span == SpanKind::tunnel) {
        add_strips(line, like, way.headroom() + least_cover, works.covers);
      } else {
        add_strips(line, like, -road_bed, way.is_open() ? works.strips : works.decks);
      }
    }
    for (const Pavement::Piece& piece : plan_.pavement.pieces()) {
      const auto bed = [&](size_t i) { return piece.facet[i].at - glm::dvec3(0, 0, road_bed); };
      for (size_t i = 2; i < piece.facet.size() && piece.is_open; ++i)
        works.faces.push_back({{bed(0), bed(i - 1), bed(i)}});
    }
    plan_.ground.passes.push_back(std::make_shared<Earthworks>(std::move(works)));
    plan_.ground.bores = plan_.pavement.bores(least_obstacle, plan_.portal_length());
  }

  /// A pad's level is measured on the ground as the roads leave it, so that a house keeps to its
  /// street. The pad is then dug before the water and the roads, which have the last word.
  void add_pads(const RunOptions& run) {
    Earthworks::Plan works{.holds = true};
    for (Building& building : plan_.buildings) {
      check_cancelled(run);
      building.level = pad_level(building.outline.rings[0]);
      const auto stands = [](const BuildingBlock& block) { return block.tags.min_height == 0; };
      if (!building.level || std::ranges::none_of(building.blocks, stands)) continue;
      add_level_area(building.outline, *building.level, {{}, {}, 0, shoulder_, Banks()}, works);
    }
    auto& passes = plan_.ground.passes;
    passes.insert(passes.end() - (plan_.rules.water ? 1 : 0) - (plan_.rules.roads ? 1 : 0),
                  std::make_shared<Earthworks>(std::move(works)));
  }

 private:
  static void add_strips(const CentreLine& line, Strip like, double offset,
                         std::vector<Strip>& strips) {
    for (size_t i = 1; i < line.points.size(); ++i) {
      like.a = line.points[i - 1] + glm::dvec3(0, 0, offset);
      like.b = line.points[i] + glm::dvec3(0, 0, offset);
      strips.push_back(like);
    }
  }

  void add_level_area(const Polygon& polygon, double level, const Strip& like,
                      Earthworks::Plan& works) const {
    const LevelAt everywhere = [level](glm::dvec2 /*point*/) { return level; };
    add_area_faces(polygon, area_, level_face_side, everywhere, works.faces);
    add_outline_strips(polygon, area_, level_face_side, everywhere, like, works.strips);
  }

  void add_area(const ShapeRule& rule, const Polygon& area, double detail,
                Earthworks::Plan& works) {
    const std::vector<double> outline = outline_heights(area, survey_, detail);
    std::optional<double> level = rule.height;
    if (!outline.empty()) {
      if (outline.back() - outline.front() > rule.max_relief)
        return summary_.count("areas_too_steep_to_level");
      size_t chosen = outline.size() / 2;
      if (rule.level == ShapeRule::Level::lowest) chosen = 0;
      if (rule.level == ShapeRule::Level::highest) chosen = outline.size() - 1;
      level = level.value_or(outline[chosen]);
    }
    if (!level) return;
    const size_t before = works.faces.size();
    add_level_area(area, *level + rule.offset, {{}, {}, rule.features.grow, 0, rule.banks}, works);
    summary_.count("areas_levelled", works.faces.size() > before ? 1 : 0);
  }

  [[nodiscard]] std::optional<double> pad_level(const Ring& outline) const {
    constexpr size_t most_corners = 8;
    std::vector<double> heights;
    for (size_t i = 0; i < outline.size(); i += (outline.size() - 1) / most_corners + 1) {
      const std::optional<double> ground = survey_.height(outline[i]);
      const auto shaped = ground ? plan_.ground.free_height(outline[i], *ground) : std::nullopt;
      if (shaped) heights.push_back(*shaped);
    }
    if (heights.empty()) return std::nullopt;
    std::ranges::sort(heights);
    return (heights[heights.size() / 2] + heights[(heights.size() - 1) / 2]) / 2;
  }

  WorldPlan& plan_;
  const Terrain& survey_;
  Summary& summary_;
  /// The terrain, with the samples round it that its borders need.
  Box2 area_;
  double shoulder_;
  std::vector<CentreLine> lines_;
};

void solve_roads_and_water(WorldPlan& plan, const Terrain& survey, Summary& summary,
                           const RunOptions& run) {
  NetworkProblem problem;
  const std::vector<uint32_t> numbers =
      add_road_terms(plan.roads, SolveStage::roads, survey, problem);
  plan.waters.add_terms(survey, plan.roads, numbers, problem);
  problem.solve(run);
  problem.report(plan.extent, summary);
  for (size_t i = 0; i < numbers.size(); ++i) plan.roads.heights[i] = problem.height(numbers[i]);
  plan.waters.take_heights(problem);
}

}  // namespace

WorldPlan::WorldPlan(const WorldRules& given, const Terrain& survey,
                     const HeightfieldLayout& layout, double source_detail, Summary& summary,
                     const RunOptions& run)
    : rules(given), extent(layout.extent()), spacing(std::max(layout.spacing.x, layout.spacing.y)) {
  const TerrainTable& table = survey.table();
  const glm::dvec2 survey_spacing = heightfield_layout(table, "the unshaped ground").spacing;
  const double detail = std::min(survey_spacing.x, survey_spacing.y);
  WorldFeatures features = read_world_features(rules, table.crs, table.extent,
                                               sea_level_for(rules, table), summary, run);
  roads = Network(std::move(features.roads), table.extent, detail);
  lengthen_short_spans(roads);
  waters = Waters(std::move(features.rivers), std::move(features.water), survey, detail);
  warn_of_reversed_coast(*this, survey, summary);
  buildings = std::move(features.buildings);
  std::erase_if(buildings, [&](const Building& building) {
    return !Figure::area(building.outline.rings, widest_slope).box().intersects(extent);
  });
  solve_roads_and_water(*this, survey, summary, run);
  solve_road_stage(roads, SolveStage::shaped_paths, survey, run);

  PassPlanner planner(*this, survey, summary);
  for (size_t i = 0; i < rules.shapes.size(); ++i)
    planner.add_shape(rules.shapes[i], features.areas[i], detail);
  if (rules.water) planner.add_water(source_detail);
  if (rules.roads) planner.add_roads(rules.roads->banks);
  if (rules.buildings) planner.add_pads(run);
}

}  // namespace talus
