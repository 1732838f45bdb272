#include "vectors/tags/way_tags.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "inputs/text/word_lists.h"
#include "vectors/tags/tag_values.h"

namespace talus {
namespace {

constexpr auto all_way_classes = std::to_array<WayClass>({
    {"highway", "motorway", Traffic::road, 13, 0.06, 2000, 4, "motorway", true},
    {"highway", "trunk", Traffic::road, 11, 0.08, 800, 2, "trunk", true},
    {"highway", "primary", Traffic::road, 9, 0.10, 300, 2, "primary", true},
    {"highway", "secondary", Traffic::road, 7.5, 0.12, 200, 2, "secondary", true},
    {"highway", "tertiary", Traffic::road, 6.5, 0.15, 150, 2, "tertiary", true},
    {"highway", "motorway_link trunk_link", Traffic::road, 5, 0.08, 400, 2, "trunk"},
    {"highway", "primary_link secondary_link tertiary_link", Traffic::road, 5, 0.12, 150, 2,
     "secondary"},
    {"highway", "unclassified road raceway busway", Traffic::road, 5, 0.20, 80, 2, "residential"},
    {"highway", "residential living_street", Traffic::road, 5, 0.20, 80, 2, "residential"},
    {"highway", "service", Traffic::road, 3.5, 0.25, 50, 1, "service"},
    {"highway", "track", Traffic::road, 3.5, 0.35, 40, 1, "track"},
    {"railway", "rail preserved", Traffic::rail, 5, 0.03, 3000, 1, "rail", true},
    {"railway", "light_rail narrow_gauge subway", Traffic::rail, 5, 0.07, 600, 1, "rail", true},
    {"railway", "tram", Traffic::rail, 3, 0.12, 200, 1, "rail", true},
    {"railway", "funicular", Traffic::rail, 3, 1, 200, 1, "rail"},
    {"highway", "pedestrian", Traffic::foot, 5, 0.25, 0, 0, "path"},
    {"highway", "cycleway", Traffic::foot, 2.5, 0.25, 0, 0, "path"},
    {"highway", "path footway bridleway", Traffic::foot, 1.5, 0.6, 0, 0, "path"},
    {"highway", "steps", Traffic::foot, 1.5, 1, 0, 0, "path"},
    {"waterway", "river", Traffic::water, 12},
    {"waterway", "canal", Traffic::water, 8},
    {"waterway", "stream", Traffic::water, 3},
    {"waterway", "ditch drain", Traffic::water, 1.5},
});

/// The keys that name a class, and the width of a line whose value is in none.
constexpr auto way_keys = std::to_array<std::pair<std::string_view, double>>(
    {{"highway", 5}, {"railway", 3}, {"waterway", 1.5}});
constexpr double other_width = 4;
constexpr double widest_line = 10000;
constexpr double most_lanes = 30;

/// 1 along the line, -1 against it, and 0 for both ways.
int one_way_of(const Feature& feature, const WayClass& kind) {
  const std::string given = tag_text(feature, "oneway");
  if (is_one_of(given, "-1 reverse")) return -1;
  if (!given.empty()) return is_one_of(given, "yes true 1") ? 1 : 0;
  return kind.name() == "motorway" || tag_text(feature, "highway") == "motorway_link" ||
                 is_one_of(tag_text(feature, "junction"), "roundabout circular")
             ? 1
             : 0;
}

int lanes_tag(const Feature& feature, std::string_view key) {
  return static_cast<int>(std::ceil(length_tag(feature, {key}, most_lanes).value_or(0)));
}

double width_as(const Feature& feature, const WayClass* kind) {
  if (const auto given =
          length_tag(feature, {"width", "width:carriageway", "est_width"}, widest_line))
    return *given;
  if (kind == nullptr) {
    for (const auto& [key, metres] : way_keys) {
      if (has_tag(feature, key)) return metres;
    }
    return other_width;
  }
  if (kind->traffic != Traffic::road) return kind->width;
  const bool is_motorway = kind->name() == "motorway";
  if (const int lanes = lanes_tag(feature, "lanes"); lanes > 0)
    return is_motorway              ? 3.75 * lanes + 4
           : kind->has_carriageways ? 3.25 * lanes + 1.5
                                    : 2.75 * lanes + 0.75;
  const bool is_half = kind->has_carriageways && !is_motorway && one_way_of(feature, *kind) != 0;
  return is_half ? 0.75 * kind->width : kind->width;
}

SpanKind structure_of(const Feature& feature) {
  if (is_one_of(tag_text(feature, "tunnel"), "building_passage avalanche_protector covered") &&
      !has_tag(feature, "bridge"))
    return SpanKind::none;
  return is_underground(feature) ? SpanKind::tunnel : span_kind(feature);
}

}  // namespace

std::span<const WayClass> way_classes() { return all_way_classes; }

const WayClass* way_class_named(std::string_view value) {
  const auto* found = std::ranges::find_if(
      all_way_classes, [&](const WayClass& kind) { return is_one_of(value, kind.values); });
  return found == all_way_classes.end() ? nullptr : found;
}

const WayClass* way_class(const Feature& feature) {
  for (const auto& [key, width] : way_keys) {
    if (feature.find(key) == nullptr) continue;
    const WayClass* kind = way_class_named(tag_text(feature, key));
    if (kind != nullptr && kind->key == key) return kind;
  }
  return nullptr;
}

bool has_way_tag(const Feature& feature) {
  return std::ranges::any_of(way_keys,
                             [&](const auto& key) { return has_tag(feature, key.first); });
}

SpanKind span_kind(const Feature& feature) {
  if (has_tag(feature, "bridge")) return SpanKind::bridge;
  return has_tag(feature, "tunnel") ? SpanKind::tunnel : SpanKind::none;
}

Feature without_span_tags(const Feature& feature) {
  Feature open{.attributes = feature.attributes};
  std::erase_if(open.attributes, [](const Attribute& attribute) {
    return is_one_of(lower_case(attribute.name), "bridge tunnel layer");
  });
  return open;
}

void set_span_tag(SpanKind span, std::vector<Attribute>& attributes) {
  const std::string key = span == SpanKind::bridge ? "bridge" : "tunnel";
  std::erase_if(attributes, [&](const Attribute& other) { return lower_case(other.name) == key; });
  attributes.push_back({key, "yes"});
}

WayTags way_tags(const Feature& feature, const WayClass& kind) {
  WayTags tags{.width = width_as(feature, &kind), .span = structure_of(feature)};
  const AttributeValue* layer = feature.find("layer");
  const double usual_layer = tags.span == SpanKind::tunnel ? -1 : 1;
  const double given = layer != nullptr ? attribute_number(*layer).value_or(0) : 0;
  if (tags.span != SpanKind::none)
    tags.layer = static_cast<int>(given != 0 && std::abs(given) < 100 ? given : usual_layer);
  if (kind.lanes == 0) return tags;

  const int lanes = lanes_tag(feature, "lanes");
  if (const int way = one_way_of(feature, kind); way != 0) {
    (way > 0 ? tags.lanes_forward : tags.lanes_backward) =
        lanes > 0 ? lanes : std::max(kind.lanes / 2, 1);
    return tags;
  }
  const int all = lanes > 0 ? lanes : kind.lanes;
  const int forward = lanes_tag(feature, "lanes:forward");
  const int backward = lanes_tag(feature, "lanes:backward");
  tags.lanes_forward =
      forward > 0 ? forward : std::max(all - (backward > 0 ? backward : all / 2), 1);
  tags.lanes_backward = backward > 0 ? backward : std::max(all - tags.lanes_forward, 1);
  return tags;
}

double line_width(const Feature& feature) { return width_as(feature, way_class(feature)); }

std::optional<double> width_from_attribute(const Feature& feature, const std::string& name,
                                           const std::map<std::string, double>& widths) {
  // A greater width in the data is taken to be a mistake.
  constexpr double widest = 1000;
  const AttributeValue* value = name.empty() ? nullptr : feature.find(name);
  if (value == nullptr) return std::nullopt;
  if (widths.empty()) return length_tag(feature, {name}, widest);
  const auto found = widths.find(attribute_text(*value));
  return found == widths.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace talus
