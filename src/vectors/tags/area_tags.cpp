#include "vectors/tags/area_tags.h"

#include <algorithm>
#include <array>

#include "inputs/text/word_lists.h"
#include "vectors/tags/tag_values.h"

namespace talus {
namespace {

struct WaterTag {
  std::string_view key;
  std::string_view values;
  WaterArea kind;
};

/// The first row that matches counts.
constexpr auto water_tags = std::to_array<WaterTag>({
    {"leisure", "swimming_pool", WaterArea::none},
    {"amenity", "fountain swimming_pool", WaterArea::none},
    {"basin", "detention infiltration", WaterArea::none},
    {"water", "river stream canal ditch drain rapids", WaterArea::flowing},
    {"waterway", "riverbank", WaterArea::flowing},
    {"waterway", "dock", WaterArea::still},
    {"water", "lake pond reservoir basin oxbow lagoon lock moat harbour", WaterArea::still},
    {"landuse", "reservoir basin", WaterArea::still},
    {"natural", "water", WaterArea::either},
});

struct BuildingType {
  std::string_view values;
  double storeys;
  std::optional<RoofShape> roof;
};

constexpr auto building_types = std::to_array<BuildingType>({
    {"garage garages carport kiosk service container transformer_tower", 1, RoofShape::flat},
    {"shed hut cabin bungalow greenhouse stable cowshed", 1, RoofShape::gabled},
    {"house detached semidetached_house terrace farm barn farm_auxiliary", 2, RoofShape::gabled},
    {"industrial warehouse retail supermarket hangar", 2, RoofShape::flat},
    {"apartments hotel office hospital dormitory", 5, RoofShape::flat},
    {"church cathedral chapel", 3, RoofShape::gabled},
    {"roof", 1.7, RoofShape::flat},
});
constexpr double usual_storeys = 2;

constexpr auto roof_shapes = std::to_array<std::pair<std::string_view, RoofShape>>({
    {"flat", RoofShape::flat},
    {"skillion lean_to shed monopitch", RoofShape::skillion},
    {"gabled gable pitched saltbox", RoofShape::gabled},
    {"half-hipped half_hipped", RoofShape::half_hipped},
    {"hipped hip side_hipped", RoofShape::hipped},
    {"gambrel", RoofShape::gambrel},
    {"mansard", RoofShape::mansard},
    {"round", RoofShape::round},
    {"pyramidal pyramid cone conical", RoofShape::pyramidal},
    {"dome onion", RoofShape::dome},
});

constexpr auto compass_points =
    std::to_array<std::string_view>({"n north", "nne", "ne", "ene", "e east", "ese", "se", "sse",
                                     "s south", "ssw", "sw", "wsw", "w west", "wnw", "nw", "nnw"});

std::optional<double> direction_tag(const Feature& feature, std::string_view key) {
  const std::string text = tag_text(feature, key);
  for (size_t i = 0; i < compass_points.size(); ++i) {
    if (is_one_of(text, compass_points[i])) return 22.5 * static_cast<double>(i);
  }
  return attribute_number(text);
}

}  // namespace

WaterArea water_area(const Feature& feature) {
  for (const WaterTag& tag : water_tags) {
    if (is_one_of(tag_text(feature, tag.key), tag.values))
      return is_out_of_sight(feature) ? WaterArea::none : tag.kind;
  }
  return WaterArea::none;
}

bool is_coastline(const Feature& feature) { return tag_text(feature, "natural") == "coastline"; }

BuildingRole building_role(const Feature& feature) {
  if (is_underground(feature) ||
      is_one_of(tag_text(feature, "building"), "demolished razed proposed underground"))
    return BuildingRole::none;
  if (has_tag(feature, "building")) return BuildingRole::outline;
  return has_tag(feature, "building:part") ? BuildingRole::part : BuildingRole::none;
}

BuildingTags building_tags(const Feature& feature, const std::string& height_from,
                           double storey_height) {
  constexpr double tallest = 1000;
  constexpr double most_storeys = 200;
  const auto storeys = [&](std::initializer_list<std::string_view> keys) {
    const std::optional<double> count = length_tag(feature, keys, most_storeys);
    return count ? std::optional(*count * storey_height) : std::nullopt;
  };
  const std::string type = tag_text(feature, "building");
  const auto* usual = std::ranges::find_if(
      building_types, [&](const BuildingType& known) { return is_one_of(type, known.values); });
  const bool is_known = usual != building_types.end();

  BuildingTags tags;
  tags.height =
      length_tag(feature, {height_from, "height", "building:height", "est_height"}, tallest);
  const std::optional<double> walls = storeys({"building:levels", "levels"});
  tags.is_guess = !tags.height && !walls;
  tags.wall_height = walls.value_or((is_known ? usual->storeys : usual_storeys) * storey_height);
  // A canopy has no walls.
  const double canopy = type == "roof" ? tags.height.value_or(tags.wall_height) - 0.4 : 0;
  tags.min_height = length_tag(feature, {"min_height", "building:min_height"}, tallest)
                        .value_or(storeys({"building:min_level"}).value_or(std::max(canopy, 0.0)));

  if (is_known) tags.roof = usual->roof;
  for (const char* key : {"building:roof:shape", "roof:shape"}) {
    const std::string shape = tag_text(feature, key);
    for (const auto& [names, roof] : roof_shapes) {
      if (is_one_of(shape, names)) tags.roof = roof;
    }
  }
  tags.roof_height = length_tag(feature, {"roof:height"}, tallest);
  if (!tags.roof_height) tags.roof_height = storeys({"roof:levels"});
  tags.ridge_across = tag_text(feature, "roof:orientation") == "across";
  tags.roof_direction = direction_tag(feature, "roof:direction");
  return tags;
}

}  // namespace talus
