#include "world/plan/world_features.h"

#include <algorithm>
#include <set>

#include "vectors/figures/chosen_features.h"
#include "vectors/figures/coastline.h"
#include "vectors/tags/tag_values.h"

namespace talus {
namespace {

constexpr WayClass unclassed_road{.width = 5, .steepest = INFINITY, .lanes = 2};
constexpr WayClass unclassed_river{.traffic = Traffic::water, .width = 5};

/// The line with the heights that it has, and NaN elsewhere. Heights that are all zero are a flat
/// file's padding.
std::vector<glm::dvec3> with_own_heights(const std::vector<glm::dvec2>& line,
                                         std::span<const glm::dvec3> heights) {
  std::map<std::pair<double, double>, double> given;
  for (const glm::dvec3& point : heights) given[{point.x, point.y}] = point.z;
  if (std::ranges::all_of(given, [](const auto& entry) { return entry.second == 0; }))
    given.clear();
  std::vector<glm::dvec3> points;
  std::optional<size_t> last_given;
  for (const glm::dvec2 point : line) {
    const auto found = given.find({point.x, point.y});
    points.emplace_back(point, found == given.end() ? NAN : found->second);
    if (found == given.end()) continue;
    // A long segment was cut evenly when it was reprojected.
    const size_t here = points.size() - 1;
    for (size_t i = last_given.value_or(here) + 1; i < here; ++i) {
      points[i].z = std::lerp(points[*last_given].z, found->second,
                              static_cast<double>(i - *last_given) / (here - *last_given));
    }
    last_given = here;
  }
  return points;
}

/// A path's tunnel needs earthworks, and so do the paths that lead down to it.
void shape_foot_tunnels(std::vector<Way>& ways) {
  std::set<std::pair<double, double>> portals;
  const auto ends_of = [](const Way& way) {
    return std::array{std::pair(way.points.front().x, way.points.front().y),
                      std::pair(way.points.back().x, way.points.back().y)};
  };
  for (const Way& way : ways) {
    if (way.stage != SolveStage::other_paths || way.tags.span != SpanKind::tunnel) continue;
    for (const auto& end : ends_of(way)) portals.insert(end);
  }
  for (Way& way : ways) {
    if (way.stage == SolveStage::other_paths &&
        std::ranges::any_of(ends_of(way), [&](const auto& end) { return portals.contains(end); }))
      way.stage = SolveStage::shaped_paths;
  }
}

class FeatureSorter {
 public:
  explicit FeatureSorter(const WorldRules& rules) : rules_(rules) {
    found_.areas.resize(rules.shapes.size());
  }

  void offer(const ChosenFeature& chosen) {
    if (rules_.water && chosen.is_taken_by(rules_.water->features)) offer_water(chosen);
    if (rules_.buildings && chosen.is_taken_by(rules_.buildings->features)) offer_building(chosen);
    for (size_t i = 0; i < rules_.shapes.size(); ++i) {
      const FeatureChoice& choice = rules_.shapes[i].features;
      if (choice.take == FeatureChoice::Take::areas && chosen.is_taken_by(choice) &&
          !chosen.is_hidden_from(choice))
        std::ranges::copy(chosen.feature.polygons, std::back_inserter(found_.areas[i]));
    }
    if (!chosen.feature.lines.empty()) offer_lines(chosen);
  }

  WorldFeatures finish(const Box2& area, double sea_level, Summary& summary) {
    for (Polygon& sea : coast_.side(FeatureChoice::CoastSide::sea, area, summary))
      found_.water.push_back({std::move(sea), WaterBody::Kind::sea, sea_level});
    // The sea counts over what is mapped in it.
    std::ranges::stable_partition(
        found_.water, [](const WaterBody& body) { return body.kind == WaterBody::Kind::sea; });
    shape_foot_tunnels(found_.roads);
    found_.buildings = assemble_buildings(std::move(outlines_), std::move(parts_));
    return std::move(found_);
  }

 private:
  /// In OpenStreetMap the tags say what a feature is. From any other source, all that the rule
  /// selects is what the rule is for, unless its tags say otherwise.
  static bool is_untagged(const ChosenFeature& chosen) {
    return !chosen.is_openstreetmap && !has_way_tag(chosen.feature);
  }

  void offer_water(const ChosenFeature& chosen) {
    const Feature& feature = chosen.feature;
    if (is_coastline(feature)) return coast_.add(feature);
    const WaterArea kind = water_area(feature);
    if (kind == WaterArea::none && chosen.is_openstreetmap) return;
    for (const Polygon& polygon : feature.polygons) {
      found_.water.push_back({polygon, kind == WaterArea::flowing ? WaterBody::Kind::river
                                       : kind == WaterArea::still
                                           ? WaterBody::Kind::lake
                                           : WaterBody::Kind::lake_or_river});
    }
  }

  void offer_building(const ChosenFeature& chosen) {
    const BuildingRole role = building_role(chosen.feature);
    if (role == BuildingRole::none && chosen.is_openstreetmap) return;
    for (const Polygon& polygon : chosen.feature.polygons) {
      (role == BuildingRole::part ? parts_ : outlines_)
          .push_back({polygon, building_tags(chosen.feature, rules_.buildings->features.other_field,
                                             rules_.buildings->storey_height)});
    }
  }

  /// The class that [roads] or [water] builds the line as, or null.
  [[nodiscard]] const WayClass* built_class(const ChosenFeature& chosen, bool& is_water) const {
    const Feature& feature = chosen.feature;
    const WayClass* tagged = way_class(feature);
    if (rules_.roads && chosen.is_taken_by(rules_.roads->features)) {
      const WayClass* kind = way_class_named(tag_text(feature, rules_.roads->features.other_field));
      if (kind == nullptr) kind = is_untagged(chosen) ? way_class_named("road") : tagged;
      if (kind != nullptr && kind->traffic != Traffic::water) return kind;
    }
    is_water = rules_.water && chosen.is_taken_by(rules_.water->features) && !is_coastline(feature);
    const WayClass* kind = is_untagged(chosen) ? way_class_named("stream") : tagged;
    return is_water && kind != nullptr && kind->traffic == Traffic::water ? kind : nullptr;
  }

  void offer_lines(const ChosenFeature& chosen) {
    const Feature& feature = chosen.feature;
    bool is_water = false;
    Way way{.kind = built_class(chosen, is_water), .smooth = usual_smoothing};
    way.is_built = way.kind != nullptr;
    for (const ShapeRule& rule : rules_.shapes) {
      // A filter that leaves bridges and tunnels out of the earthworks leaves them in the network.
      if (rule.features.take == FeatureChoice::Take::lines &&
          (chosen.is_taken_by(rule.features) || chosen.is_taken_but_for_its_span(rule.features))) {
        way.shaped_by.emplace_back(&rule,
                                   chosen_width(feature, rule.features) + 2 * rule.features.grow);
      }
    }
    if (!way.is_built && way.shaped_by.empty()) return;
    const bool has_own_heights =
        way.is_built ? describe_built(feature, is_water, way) : describe_shaped(feature, way);
    const bool flows = way.kind->traffic == Traffic::water;
    if (flows && is_out_of_sight(feature)) way.tags.span = SpanKind::tunnel;
    if (way.kind->traffic == Traffic::foot)
      way.stage = way.shaped_by.empty() ? SolveStage::other_paths : SolveStage::shaped_paths;
    way.layer = feature.layer;
    way.id = feature.id;
    for (const std::vector<glm::dvec2>& line : feature.lines) {
      way.points = with_own_heights(
          line, has_own_heights ? feature.line_heights : std::span<const glm::dvec3>());
      (flows ? found_.rivers : found_.roads).push_back(way);
    }
  }

  /// These two return whether the line is to keep any heights that it has.
  bool describe_built(const Feature& feature, bool is_water, Way& way) const {
    way.tags = way_tags(feature, *way.kind);
    const double width =
        chosen_width(feature, is_water ? rules_.water->features : rules_.roads->features);
    if (width > 0) way.tags.width = width;
    if (is_water) return true;
    const RoadRules& rules = *rules_.roads;
    const auto given = rules.steepest.find(std::string(way.kind->name()));
    way.steepest = given != rules.steepest.end() ? given->second : way.kind->steepest;
    way.smooth = rules.smooth;
    way.attributes = feature.attributes;
    return rules.own_heights;
  }
  static bool describe_shaped(const Feature& feature, Way& way) {
    const auto& [rule, width] = way.shaped_by.back();
    way.kind = way_class(feature);
    if (rule->downhill && (way.kind == nullptr || way.kind->traffic != Traffic::water))
      way.kind = &unclassed_river;
    if (way.kind == nullptr) way.kind = &unclassed_road;
    way.tags = way_tags(feature, *way.kind);
    way.tags.width = width;
    way.steepest = way.kind->steepest;
    way.smooth = rule->smooth;
    return rule->own_heights;
  }

  const WorldRules& rules_;
  WorldFeatures found_;
  Coastline coast_;
  std::vector<BuildingBlock> outlines_;
  std::vector<BuildingBlock> parts_;
};

}  // namespace

WorldFeatures read_world_features(const WorldRules& rules, const std::string& crs, const Box2& area,
                                  double sea_level, Summary& summary, const RunOptions& run) {
  FeatureSorter sorter(rules);
  FeatureReading reading{.crs = crs, .extent = area, .line_heights = true};
  if (rules.roads) reading.with_all_fields = &rules.roads->features;
  read_chosen_features(
      rules.choices(), reading, [&](const ChosenFeature& chosen) { sorter.offer(chosen); }, summary,
      run);
  return sorter.finish(area.grown(least_reading_margin), sea_level, summary);
}

}  // namespace talus
