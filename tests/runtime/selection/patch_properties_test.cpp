#include <cmath>
#include <glm/geometric.hpp>
#include <set>

#include "runtime/fixtures/allocations.h"
#include "runtime/fixtures/patch_checks.h"
#include "support/fixtures.h"
#include "talus/runtime/patch_sources.h"

// What makes a selection free of cracks and pops: written once, and run for each source.
namespace talus::testing {
namespace {

struct SteepGround {
  static HeightfieldSource make(Dice& dice) {
    const glm::ivec2 size = dice.in({{130, 130}, {400, 300}});
    return HeightfieldSource(terrain_of(steep_heights(size, size.x), {1, dice.between(0.8, 1.6)})
                                 .placed({.offset = {dice.in({{-4e5, -4e5}, {4e5, 4e5}}), 40},
                                          .scale = {1.3, 1.3, 0.8}}));
  }
  static void follow(HeightfieldSource& /*source*/, const glm::dvec3& /*eye*/) {}
};

struct RoughWater {
  static WaterSource make(Dice& dice) {
    const double height = dice.between(2, 12);
    return WaterSource(
        {.level = 40,
         .wave_height = height,
         .spacing = 0.7,
         .reach = 250,
         .waves = [=](glm::dvec2 p) { return height * std::sin(p.x / 3) * std::cos(p.y / 5); }});
  }
  static void follow(WaterSource& source, const glm::dvec3& eye) { source.follow(eye); }
};

/// A source with about a sixth of its tiles missing, whatever their neighbours and parents are.
template <PatchSource S>
struct HalfLoaded : S {
  unsigned seed = 0;

  [[nodiscard]] bool ready(const PatchNode& node) const {
    const glm::ivec2 tile = node.first / (4 * node.size);
    const unsigned hash =
        (tile.x * 73856093U ^ tile.y * 19349663U ^ (node.lod + seed) * 83492791U) * 2654435761U;
    return seed == 0 || node.size >= 64 || (hash >> 16) % 6 != 0;
  }
};

template <class Kind>
class PatchProperties : public ::testing::Test {
 protected:
  using Source = HalfLoaded<decltype(Kind::make(std::declval<Dice&>()))>;

  /// Calls `check(selector, source, view)` for random sources and cameras, some underground.
  template <class Check>
  void for_cameras(Transition transition, bool half_loaded, const Check& check) {
    for (int round = 0; round < 2; ++round) {
      Source source{Kind::make(dice)};
      PatchSelector selector(
          {.patch_quads = 8, .transition = transition, .morph_start = dice.between(0.6, 0.9)});
      for (int camera = 1; camera <= 2; ++camera) {
        const PatchGrid grid = source.grid();
        const glm::dvec2 place = grid.origin + grid.spacing * dice.in({{0, 0}, grid.quads});
        // A factor this low leaves every range at the least that the condition allows.
        const View view{.eye = {place, dice.between(20, 70)},
                        .lod_factor = camera == 1 ? 0.8 : 2.5};
        source.seed = half_loaded ? 2 * round + camera : 0;
        select(selector, source, view);
        check(selector, source, view);
      }
    }
  }

  template <class Check>
  void for_every_mode(const Check& check) {
    for (const Transition transition : {Transition::morph, Transition::stitch}) {
      for (const bool half_loaded : {false, true}) {
        SCOPED_TRACE(::testing::Message() << "stitch " << (transition == Transition::stitch)
                                          << ", half loaded " << half_loaded);
        for_cameras(transition, half_loaded, check);
      }
    }
  }

  using Shape = std::set<std::array<int, 4>>;

  /// Returns each patch's place in the world, lod and edges.
  static Shape select(PatchSelector& selector, Source& source, const View& view) {
    Kind::follow(source, view.eye);
    Shape shape;
    for (const Patch& patch : selector.select(source, view)) shape.insert(name_of(selector, patch));
    return shape;
  }

  static std::array<int, 4> name_of(const PatchSelector& selector, const Patch& patch) {
    const glm::ivec2 corner =
        glm::ivec2(glm::round(selector.grid().origin / selector.grid().spacing)) + patch.first;
    return {corner.x, corner.y, patch.lod, patch.coarser_edges};
  }

  /// Moves the eye toward `to` until the selection changes, then across that change by a micron.
  /// Returns the most that the drawn ground moves in the patches that changed.
  double largest_pop(const PatchOptions& options, const Source& source, View from, View to) {
    PatchSelector before(options);
    PatchSelector after(options);
    Source old_source = source;
    Source new_source = source;
    const Shape start = select(before, old_source, from);
    while (glm::distance(from.eye, to.eye) > 1e-6) {
      View middle = from;
      middle.eye = (from.eye + to.eye) / 2.0;
      (select(after, new_source, middle) == start ? from : to) = middle;
    }
    select(before, old_source, from);
    changes += select(after, new_source, to) != start ? 1 : 0;
    double pop = 0;
    for (const Patch& patch : after.patches()) {
      if (start.contains(name_of(after, patch))) continue;
      for (int i = 0; i < 64; ++i) {
        const glm::dvec2 quad = glm::dvec2(i % 8, i >> 3) + dice.in({{0, 0}, {1, 1}});
        const glm::dvec2 point =
            after.grid().origin +
            after.grid().spacing * (glm::dvec2(patch.first) + quad * std::ldexp(1.0, patch.lod));
        const std::optional<double> was = before.drawn_height(old_source, point);
        if (was)
          pop = std::max(pop, std::abs(after.drawn_height(new_source, point).value() - *was));
      }
    }
    return pop;
  }

  double largest_pop(Transition transition) {
    double pop = 0;
    for_cameras(transition, false,
                [&](const PatchSelector& selector, const Source& source, const View& view) {
                  View other = view;
                  other.eye += glm::dvec3(dice.in({{-30, -30}, {30, 30}}), 5);
                  pop = std::max({pop, largest_pop(selector.options(), source, view, other),
                                  largest_pop(selector.options(), source, other, view)});
                });
    return pop;
  }

  Dice dice{7};
  int changes = 0;
};

using PatchSources = ::testing::Types<SteepGround, RoughWater>;
TYPED_TEST_SUITE(PatchProperties, PatchSources);

TYPED_TEST(PatchProperties, SharedEdgesAgreeExactly) {
  int level_changes = 0;
  this->for_every_mode([&](const PatchSelector& selector, const auto& source, const View&) {
    const Drawing drawing = drawing_of(selector, source);
    EXPECT_EQ(drawing.open_sides(), 0);
    level_changes += drawing.level_changes();
  });
  EXPECT_GT(level_changes, 200);
}

TYPED_TEST(PatchProperties, TheRangesAloneCloseEdgesWhenAllIsLoaded) {
  this->for_cameras(Transition::morph, false,
                    [&](const PatchSelector& selector, const auto& source, const View&) {
                      Drawing drawing = drawing_of(selector, source);
                      drawing.vertex = [&](Patch patch, glm::ivec2 v) {
                        patch.coarser_edges = 0;
                        return selector.vertex(source, patch, v);
                      };
                      EXPECT_EQ(drawing.open_sides(), 0);
                    });
}

TYPED_TEST(PatchProperties, EdgesOpenWhenTheMorphIsPerNode) {
  this->for_cameras(
      Transition::morph, false,
      [&](const PatchSelector& selector, const auto& source, const View&) {
        Drawing drawing = drawing_of(selector, source);
        drawing.vertex = [&](const Patch& patch, glm::ivec2 v) {
          const auto at = [&](glm::ivec2 index) {
            const PatchGrid& grid = selector.grid();
            const glm::ivec2 sample = glm::min(patch.first + (index << patch.lod), grid.quads);
            return glm::dvec3(grid.origin + grid.spacing * glm::dvec2(sample),
                              source.height(patch, sample));
          };
          const MorphBand band = selector.band(patch.lod);
          const double k = std::clamp((patch.distance - band.start) * band.scale, 0.0, 1.0);
          return v % 2 == glm::ivec2(0) ? at(v) : at(v) * (1 - k) + at(v - v % 2) * k;
        };
        EXPECT_GT(drawing.open_sides(), 0);
      });
}

TYPED_TEST(PatchProperties, VisibleGroundIsCoveredOnceAtTheDrawnHeight) {
  this->for_every_mode([&](PatchSelector& selector, const auto& source, const View& all_round) {
    const size_t all = selector.patches().size();
    const glm::dvec3 forward(this->dice.in({{-1, -1}, {1, 1}}), -0.3);
    View view = View::perspective(all_round.eye, forward, {0, 0, 1}, 1.3, {1600, 900});
    view.lod_factor = all_round.lod_factor;
    EXPECT_LT(selector.select(source, view).size(), all);
    EXPECT_TRUE(std::ranges::is_sorted(selector.patches(), {}, &Patch::distance));
    drawing_of(selector, source).expect_covered_once(view, this->dice);
  });
}

TYPED_TEST(PatchProperties, NothingPopsWhenTheSelectionChanges) {
  EXPECT_LT(this->largest_pop(Transition::morph), 1e-3);
  EXPECT_GE(this->changes, 8);
}

TYPED_TEST(PatchProperties, StitchingPops) {
  EXPECT_GT(this->largest_pop(Transition::stitch), 0.5);
}

TYPED_TEST(PatchProperties, VerticesMoveContinuouslyWithTheEye) {
  this->for_cameras(
      Transition::morph, false, [&](const PatchSelector& selector, const auto& source, View view) {
        PatchSelector moved(selector.options());
        view.eye += 1e-5;
        moved.select(source, view);
        double farthest = 0;
        for (const Patch& patch : selector.patches()) {
          for (const glm::ivec2 v : {glm::ivec2(1, 0), {3, 5}, {8, 7}}) {
            farthest = std::max(farthest, glm::distance(selector.vertex(source, patch, v),
                                                        moved.vertex(source, patch, v)));
          }
        }
        EXPECT_GT(farthest, 0);
        EXPECT_LT(farthest, 1e-3);
      });
}

TYPED_TEST(PatchProperties, SelectingAllocatesNothing) {
  this->for_cameras(Transition::morph, false,
                    [&](PatchSelector& selector, const auto& source, View view) {
                      const size_t before = allocations();
                      view.lod_factor /= 2;
                      selector.select(source, view);
                      EXPECT_EQ(allocations(), before);
                      EXPECT_GT(before, 0U);
                    });
}

}  // namespace
}  // namespace talus::testing
