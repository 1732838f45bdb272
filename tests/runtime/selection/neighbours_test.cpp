#include <cmath>
#include <glm/geometric.hpp>

#include "runtime/fixtures/loading.h"
#include "runtime/fixtures/patch_checks.h"
#include "support/fixtures.h"
#include "talus/runtime/patch_sources.h"
#include "talus/runtime/seams.h"

namespace talus::testing {
namespace {

/// A rectangle of one rough ground, in its quads.
struct Plot {
  glm::ivec2 first;
  glm::ivec2 quads;
  int stride = 1;
};

std::vector<Terrain> cut_plots(const std::vector<Plot>& plots) {
  static const Grid<float> whole = steep_heights({300, 300}, 4);
  std::vector<Terrain> terrains;
  for (const Plot& plot : plots) {
    Grid<float> heights(plot.quads.x / plot.stride + 1, plot.quads.y / plot.stride + 1);
    for (int y = 0; y < heights.height(); ++y) {
      for (int x = 0; x < heights.width(); ++x) {
        heights(x, y) = whole(plot.first.x + x * plot.stride, plot.first.y + y * plot.stride) / 8;
      }
    }
    const glm::dvec2 spacing(1.5, 1.25);
    terrains.push_back(terrain_of(heights, spacing * static_cast<double>(plot.stride))
                           .placed({.offset = {4e5 + spacing * glm::dvec2(plot.first), 0}}));
  }
  return terrains;
}

/// Terrains side by side, each with a selector of its own.
struct SideBySide {
  SideBySide(const std::vector<Plot>& plots, Transition transition, bool listed = true)
      : terrains(cut_plots(plots)) {
    for (const Terrain& terrain : terrains) {
      sources.emplace_back(terrain, listed ? terrains : std::vector<Terrain>());
      selectors.emplace_back(PatchOptions{.patch_quads = 4, .transition = transition});
    }
  }

  void look_from(glm::dvec2 place) {
    for (size_t i = 0; i < sources.size(); ++i) {
      selectors[i].select(sources[i], {.eye = {4e5 + place, 6}, .lod_factor = 1});
    }
  }
  [[nodiscard]] Drawing drawing(size_t i) const { return drawing_of(selectors[i], sources[i]); }
  [[nodiscard]] SeamSide side(size_t i) const { return {selectors[i], sources[i]}; }

  [[nodiscard]] int open_sides() const {
    int open = 0;
    for (size_t i = 0; i < sources.size(); ++i) {
      open += drawing(i).open_sides();
      for (size_t j = 0; j < i; ++j) open += open_sides_between(drawing(i), drawing(j));
    }
    return open;
  }

  std::vector<Terrain> terrains;
  std::vector<HeightfieldSource> sources;
  std::vector<PatchSelector> selectors;
};

/// A plot with one to its east and one to its north, each along a part of its edge. All corners are
/// multiples of `step`.
std::vector<Plot> random_plots(Dice& dice, int step) {
  const auto some = [&](int low, int high) {
    return static_cast<int>(dice.between(low, high)) / step * step;
  };
  const Plot middle{{32, 32}, {some(48, 130), some(48, 130)}};
  const glm::ivec2 end = middle.first + middle.quads;
  const int south = some(0, 64);
  const int west = some(0, 48);
  return {middle,
          {{end.x, south}, {some(16, 100), some(64, 200)}},
          {{west, end.y}, {end.x - west, some(16, 100)}}};
}

TEST(Neighbours, OfAnySizeAndAlongAnyPartOfAnEdgeMeetExactly) {
  Dice dice(11);
  int open_unlisted = 0;
  for (int round = 0; round < 20; ++round) {
    const int step = 1 << round % 5;
    const std::vector<Plot> plots = random_plots(dice, step);
    for (const Transition transition : {Transition::morph, Transition::stitch}) {
      SCOPED_TRACE(::testing::Message()
                   << step << ", stitch " << (transition == Transition::stitch));
      SideBySide ground(plots, transition);
      for (const double reach : {250.0, 900.0}) {
        ground.look_from(dice.in({{0, 0}, {reach, reach}}));
        EXPECT_EQ(ground.open_sides(), 0);
        std::vector<glm::dvec3> filling;
        append_seam(ground.side(0), ground.side(1), filling);
        EXPECT_TRUE(filling.empty());
      }
    }
    SideBySide unlisted(plots, Transition::morph, false);
    unlisted.look_from({-300, 0});
    open_unlisted += unlisted.open_sides() > 0 ? 1 : 0;
  }
  EXPECT_GE(open_unlisted, 15);
}

TEST(Neighbours, ThatLineUpMorphAtEveryLodAndCostNoPatches) {
  // A small one beside a large one, and two whose common edge is of an odd length.
  for (const std::vector<Plot>& plots :
       {std::vector<Plot>{{{0, 0}, {256, 256}}, {{256, 64}, {16, 64}}},
        std::vector<Plot>{{{0, 0}, {201, 37}}, {{201, 0}, {19, 37}}}}) {
    SideBySide ground(plots, Transition::morph);
    for (int step = 0; step < 12; ++step) {
      const double away = 10 * std::pow(1.7, step);
      ground.look_from({300 + away, 40});
      EXPECT_EQ(ground.open_sides(), 0) << away;
    }
    for (const PatchSelector& selector : ground.selectors) {
      EXPECT_EQ(selector.patches().size(), 1U);
      for (int lod = 0; lod < 6; ++lod) EXPECT_GT(selector.band(lod).scale, 0);
    }
  }
}

TEST(Neighbours, ThatDoNotLineUpAreFineOnlyAlongTheSeam) {
  SideBySide ground({{{0, 0}, {256, 256}}, {{256, 2}, {16, 64}}}, Transition::morph);
  ground.look_from({9000, 0});
  EXPECT_GT(ground.selectors[0].band(0).scale, 0);
  EXPECT_EQ(ground.selectors[0].band(1).scale, 0);
  // All of it at lod 1 would be 1024.
  EXPECT_LT(ground.selectors[0].patches().size(), 100U);
  Dice dice(1);
  ground.drawing(0).expect_covered_once({.eye = {4e5 + 380, 4e5, 6}}, dice);
}

TEST(Neighbours, StreamsOfDifferentSizesMeetOnceLoaded) {
  const std::vector<Terrain> terrains = cut_plots({{{0, 0}, {270, 299}}, {{270, 12}, {29, 100}}});
  const StreamOptions at_once{.executor = load_at_once};
  HeightStream west(terrains[0], at_once, {.patch_quads = 8}, terrains);
  HeightStream east(terrains[1], at_once, {.patch_quads = 8}, terrains);
  for (HeightStream* stream : {&west, &east}) {
    while (!stream->update({.eye = {4e5 - 400, 4e5, 6}}).settled) continue;
  }
  const auto drawing = [](const HeightStream& stream) {
    return Drawing{stream.selection(), SeamSide(stream).vertex, {}};
  };
  EXPECT_EQ(open_sides_between(drawing(west), drawing(east)), 0);
  EXPECT_EQ(drawing(west).open_sides(), 0);
}

/// The heights that upright triangles span at a place along them, and the side that they face.
std::pair<HeightRange, double> filling_at(const std::vector<glm::dvec3>& corners, int along,
                                          double place) {
  HeightRange range;
  double facing = 0;
  for (size_t first = 0; first < corners.size(); first += 3) {
    const glm::dvec3* t = &corners[first];
    for (int i = 0; i < 3; ++i) {
      const glm::dvec3& a = t[i];
      const glm::dvec3& b = t[(i + 1) % 3];
      if ((a[along] < place) == (b[along] < place)) continue;
      range.add(a.z + (b.z - a.z) * (place - a[along]) / (b[along] - a[along]));
      facing = glm::cross(t[1] - t[0], t[2] - t[0])[1 - along];
    }
  }
  return {range, facing};
}

TEST(Neighbours, ASeamFillsExactlyTheGapBetweenDifferentSpacings) {
  Dice dice(5);
  for (const Transition transition : {Transition::morph, Transition::stitch}) {
    SideBySide ground({{{0, 0}, {99, 90}}, {{99, 7}, {60, 120}, 3}, {{5, 90}, {94, 50}, 2}},
                      transition);
    ground.look_from(dice.in({{100, 80}, {200, 150}}));
    for (const int other : {1, 2}) {
      const int along = 2 - other;
      std::vector<glm::dvec3> corners;
      append_seam(ground.side(other == 1 ? 0 : other), ground.side(other == 1 ? other : 0),
                  corners);
      const Box2 border = ground.drawing(0).area().intersection(ground.drawing(other).area());
      int gaps = 0;
      for (int i = 0; i < 40; ++i) {
        const glm::dvec2 point = dice.in(border);
        const double before = ground.drawing(0).rim_height(point);
        const double after = ground.drawing(other).rim_height(point);
        if (std::abs(before - after) < 1e-4) continue;
        ++gaps;
        const auto [range, facing] = filling_at(corners, along, point[along]);
        EXPECT_NEAR(range.low, std::min(before, after), 1e-6);
        EXPECT_NEAR(range.high, std::max(before, after), 1e-6);
        EXPECT_EQ(facing > 0, after < before);
      }
      EXPECT_GT(gaps, 20);
    }
  }
}

TEST(Neighbours, ASeamFillsTheGapWhileStreamsLoad) {
  const std::vector<Terrain> terrains = cut_plots({{{0, 0}, {20, 299}}, {{20, 0}, {270, 299}}});
  const StreamOptions slow{.executor = load_at_once, .arrivals_per_update = 1};
  HeightStream west(terrains[0], slow, {.patch_quads = 8}, terrains);
  HeightStream east(terrains[1], slow, {.patch_quads = 8}, terrains);
  const View view{.eye = {4e5 + 30, 4e5 + 300, 6}, .lod_factor = 1};
  const auto seam = [&] {
    std::vector<glm::dvec3> corners;
    append_seam(SeamSide(west), SeamSide(east), corners);
    return corners;
  };
  const auto rim = [](const HeightStream& stream, glm::dvec2 point) {
    return Drawing{stream.selection(), SeamSide(stream).vertex, {}}.rim_height(point);
  };
  EXPECT_TRUE(seam().empty());
  while (!west.update(view).settled) continue;
  EXPECT_TRUE(seam().empty());

  Dice dice(7);
  int gaps = 0;
  for (bool settled = false; !settled;) {
    settled = east.update(view).settled;
    const std::vector<glm::dvec3> corners = seam();
    EXPECT_TRUE(corners.empty() || !east.selection().patches().empty());
    if (east.selection().patches().empty()) continue;
    for (int i = 0; i < 12; ++i) {
      const glm::dvec2 point(4e5 + 30, 4e5 + dice.between(250, 370));
      const double before = rim(west, point);
      const double after = rim(east, point);
      if (std::abs(before - after) < 1e-4) continue;
      ++gaps;
      const auto [range, facing] = filling_at(corners, 1, point.y);
      EXPECT_NEAR(range.low, std::min(before, after), 1e-6);
      EXPECT_NEAR(range.high, std::max(before, after), 1e-6);
      EXPECT_EQ(facing > 0, after < before);
    }
  }
  EXPECT_GT(gaps, 5);
  EXPECT_TRUE(seam().empty());
}

}  // namespace
}  // namespace talus::testing
