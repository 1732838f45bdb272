#include "geometry/coverage/canvas.h"

#include <geos_c.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace talus {
namespace {

using Rings = std::vector<std::vector<glm::dvec2>>;

const SampleWindow canvas_window{{500000, 5200000}, {2, 2}, {256, 512}, {20, 20}};

/// A star around the window's middle, which reaches past its edges.
std::vector<glm::dvec2> random_star(std::mt19937& random, double least, double most, int corners) {
  std::vector<glm::dvec2> ring;
  for (int i = 0; i < corners; ++i) {
    const double radius = std::uniform_real_distribution(least, most)(random);
    const double angle = 6.283185307 * i / corners;
    ring.push_back(canvas_window.position({10, 10}) +
                   radius * glm::dvec2(std::cos(angle), std::sin(angle)));
  }
  return ring;
}

std::vector<uint8_t> draw_figures(const SampleWindow& window, const std::vector<Figure>& figures) {
  FigureCanvas canvas;
  canvas.begin(window);
  for (const Figure& figure : figures) canvas.add(figure);
  std::vector<uint8_t> picture(static_cast<size_t>(window.size.x) * window.size.y);
  canvas.finish(picture);
  return picture;
}

double area_by_geos(const std::vector<glm::dvec2>& ring, const Box2& square) {
  GEOSContextHandle_t geos = GEOS_init_r();
  GEOSCoordSequence* points = GEOSCoordSeq_create_r(geos, ring.size() + 1, 2);
  for (unsigned i = 0; i <= ring.size(); ++i) {
    GEOSCoordSeq_setXY_r(geos, points, i, ring[i % ring.size()].x, ring[i % ring.size()].y);
  }
  GEOSGeometry* polygon =
      GEOSGeom_createPolygon_r(geos, GEOSGeom_createLinearRing_r(geos, points), nullptr, 0);
  GEOSGeometry* part =
      GEOSClipByRect_r(geos, polygon, square.low.x, square.low.y, square.high.x, square.high.y);
  double area = 0;
  GEOSArea_r(geos, part, &area);
  GEOSGeom_destroy_r(geos, part);
  GEOSGeom_destroy_r(geos, polygon);
  GEOS_finish_r(geos);
  return area;
}

TEST(FigureCanvas, GivesTheAreasThatGeosDoes) {
  std::mt19937 random(1);
  for (int round = 0; round < 8; ++round) {
    Rings rings{random_star(random, 12, 35, 40), random_star(random, 2, 9, 7)};
    if (round % 2 == 1) std::ranges::reverse(rings[0]);
    const std::vector<uint8_t> picture = draw_figures(canvas_window, {Figure::area(rings)});
    for (int i = 0; i < 400; ++i) {
      const glm::dvec2 centre = canvas_window.position({i % 20, i / 20});
      const Box2 square = Box2{centre, centre}.grown(1);
      const double share = (area_by_geos(rings[0], square) - area_by_geos(rings[1], square)) / 4;
      ASSERT_NEAR(picture[i], share * 255, 2) << round << " " << i;
    }
  }
}

TEST(FigureCanvas, ASampleIsTheSameInAnyWindow) {
  std::mt19937 random(2);
  for (int round = 0; round < 30; ++round) {
    const std::vector<Figure> figures{Figure::area(Rings{random_star(random, 3, 30, 90)}),
                                      Figure::line(random_star(random, 3, 30, 9), 0.1 * round)};
    const std::vector<uint8_t> whole = draw_figures(canvas_window, figures);
    SampleWindow part = canvas_window;
    const glm::ivec2 corner(random() % 17, random() % 17);
    part.first += corner;
    part.size = {3, 3};
    const std::vector<uint8_t> picture = draw_figures(part, figures);
    for (int i = 0; i < 9; ++i)
      ASSERT_EQ(picture[i], whole[(corner.y + i / 3) * 20 + corner.x + i % 3]);
  }
}

TEST(FigureCanvas, PolygonsThatShareAnEdgeLeaveNoSeam) {
  std::mt19937 random(3);
  const std::vector<glm::dvec2> rim = random_star(random, 50, 90, 23);
  std::vector<Figure> fan;
  for (size_t i = 0; i < rim.size(); ++i) {
    fan.push_back(
        Figure::area(Rings{{canvas_window.position({9, 9}) + 0.37, rim[i], rim[(i + 1) % 23]}}));
  }
  EXPECT_EQ(std::ranges::min(draw_figures(canvas_window, fan)), 255);
}

TEST(FigureCanvas, ALineCoversItsWidthEvenWhenThinnerThanASample) {
  for (const double width : {0.5, 2.0, 7.0}) {
    const std::vector<glm::dvec2> ends{canvas_window.position({-9, 4}),
                                       canvas_window.position({31, 14})};
    const std::vector<uint8_t> picture =
        draw_figures(canvas_window, {Figure::line(ends, width / 2)});
    const double area = std::accumulate(picture.begin(), picture.end(), 0.0) / 255 * 4;
    EXPECT_NEAR(area / (width * std::hypot(40, 10)), 1, 0.02) << width;
  }
}

TEST(Figure, CoversItsInsideAndItsReach) {
  const Figure figure = Figure::area(
      Rings{{{0, 0}, {10, 0}, {10, 10}, {0, 10}}, {{2, 2}, {8, 2}, {8, 8}, {2, 8}}}, 1);
  EXPECT_TRUE(figure.covers({1, 5}));
  EXPECT_TRUE(figure.covers({2.9, 5}));
  EXPECT_FALSE(figure.covers({3.1, 5}));
  EXPECT_TRUE(figure.covers({10.7, 10.7}));
  EXPECT_FALSE(figure.covers({10.8, 10.8}));
}

TEST(BoxIndex, FindsWhatAPlainSearchDoes) {
  std::mt19937 random(4);
  const auto random_box = [&] {
    const glm::dvec2 low(random() % 100, random() % 100);
    return Box2{low, low + glm::dvec2(random() % 20, random() % 20)};
  };
  std::vector<Box2> boxes;
  for (int count = 0; count < 140; ++count) {
    const Box2 asked = random_box();
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < boxes.size(); ++i) {
      if (boxes[i].intersects(asked)) expected.push_back(i);
    }
    ASSERT_EQ(BoxIndex(boxes).touching(asked), expected);
    boxes.push_back(random_box());
  }
}

}  // namespace
}  // namespace talus
