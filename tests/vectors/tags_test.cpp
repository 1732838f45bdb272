#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numbers>

#include "geometry/coverage/figure.h"
#include "vectors/figures/coastline.h"
#include "vectors/tags/tag_values.h"
#include "vectors/tags/way_tags.h"

namespace talus {
namespace {

TEST(Tags, LengthsAreReadAsMappersWriteThem) {
  const std::vector<std::pair<const char*, double>> lengths{{"3.5", 3.5},
                                                            {"3,5", 3.5},
                                                            {" 3.5 m ", 3.5},
                                                            {"3.5M", 3.5},
                                                            {"3 metres", 3},
                                                            {"3 m.", 3},
                                                            {".5", 0.5},
                                                            {"350cm", 3.5},
                                                            {"0.01 km", 10},
                                                            {"10 ft", 3.048},
                                                            {"10'", 3.048},
                                                            {"11'6\"", 3.5052},
                                                            {"11' 6''", 3.5052},
                                                            {"11′6″", 3.5052},
                                                            {"11'6", 3.5052},
                                                            {"11 ft 6 in", 3.5052},
                                                            {"11'-6\"", 3.5052},
                                                            {"2 yd", 1.8288},
                                                            {"3m50", 3.5},
                                                            {"~4", 4},
                                                            {"ca. 4 m", 4},
                                                            {"ca.4", 4},
                                                            {"3-4", 3.5},
                                                            {"3 - 5 m", 4},
                                                            {"9 to 11 ft", 3.048},
                                                            {"3;5", 4},
                                                            {"3 m; 5 m", 4},
                                                            {"1 mi", 1609.344},
                                                            {"4 м", 4}};
  for (const auto& [text, metres] : lengths)
    EXPECT_NEAR(parse_length(text).value_or(-1), metres, 1e-9) << text;
  for (const char* text : {"", "narrow", "m", "-3", "3 cars", "2 3", "1.2.3", "A7", "3-"})
    EXPECT_EQ(parse_length(text), std::nullopt) << text;
}

TEST(Tags, AWayHasTheLanesAndTheSpanThatItsTagsMean) {
  const auto tags_of = [](std::vector<Attribute> attributes) {
    const Feature feature{.attributes = std::move(attributes)};
    const WayTags tags = way_tags(feature, *way_class(feature));
    return std::tuple(tags.lanes_forward, tags.lanes_backward, tags.span, tags.layer);
  };
  using enum SpanKind;
  EXPECT_EQ(tags_of({{"highway", "Motorway"}}), std::tuple(2, 0, none, 0));
  EXPECT_EQ(tags_of({{"highway", "primary"}, {"junction", "roundabout"}}),
            std::tuple(1, 0, none, 0));
  EXPECT_EQ(tags_of({{"highway", "primary"}, {"lanes", "4"}, {"bridge", "viaduct"}}),
            std::tuple(2, 2, bridge, 1));
  EXPECT_EQ(tags_of({{"highway", "service"}, {"tunnel", "building_passage"}}),
            std::tuple(1, 1, none, 0));
  EXPECT_EQ(tags_of({{"railway", "rail"}, {"tunnel", "yes"}, {"layer", "-3"}}),
            std::tuple(1, 1, tunnel, -3));
  EXPECT_EQ(way_class({.attributes = {{"highway", "proposed"}}}), nullptr);
  EXPECT_EQ(way_class({.attributes = {{"railway", "primary"}}}), nullptr);
}

RC_GTEST_PROP(Coastline, TheSeaIsWhatLiesOutsideAnIslandHoweverItIsCut, ()) {
  const auto any = [](int from, int to) {
    return *rc::gen::resize(100, rc::gen::inRange(from, to));
  };
  const glm::dvec2 middle(any(-400, 1400) + 0.37, any(-400, 1400) + 0.61);
  Ring shore;
  constexpr int corners = 24;
  for (int i = 0; i < corners; ++i) {
    const double angle = 2 * std::numbers::pi * i / corners;
    shore.push_back(middle + 1.0 * any(150, 900) * glm::dvec2(std::cos(angle), std::sin(angle)));
  }
  const Box2 box{{0, 0}, {1000, 1000}};
  RC_PRE(std::ranges::any_of(shore, [&](glm::dvec2 point) { return box.contains(point); }));
  Coastline coast;
  const int first = any(0, corners);
  for (int i = corners; i-- > 0;)
    coast.add({.lines = {{shore[(first + i) % corners], shore[(first + i + 1) % corners]}}});

  Summary summary;
  const Figure island = Figure::area({&shore, 1});
  for (const auto side : {FeatureChoice::CoastSide::sea, FeatureChoice::CoastSide::land}) {
    const std::vector<Polygon> areas = coast.side(side, box, summary);
    for (int i = 0; i < 20; ++i) {
      const glm::dvec2 point(any(0, 1000) + 0.5, any(0, 1000) + 0.5);
      const auto holds = [&](const Polygon& area) {
        return Figure::area(area.rings).encloses(point);
      };
      RC_ASSERT(std::ranges::any_of(areas, holds) ==
                (island.encloses(point) == (side == FeatureChoice::CoastSide::land)));
    }
  }
  RC_ASSERT(summary.notes().empty());
}

}  // namespace
}  // namespace talus
