#include <cmath>
#include <glm/geometric.hpp>
#include <map>
#include <thread>

#include "core/fail.h"
#include "core/globe.h"
#include "runtime/fixtures/allocations.h"
#include "runtime/fixtures/loading.h"
#include "runtime/fixtures/patch_checks.h"
#include "support/fixtures.h"
#include "support/heightfield.h"
#include "talus/runtime/streaming.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

/// Loads that run only when the test says so.
struct HeldLoads {
  std::vector<std::function<void()>> waiting;

  Executor executor() { return queue_in(waiting); }
  void run(size_t number) {
    waiting.at(number)();
    waiting.erase(waiting.begin() + static_cast<ptrdiff_t>(number));
  }
};

/// What a renderer holds, if it does as each update says.
template <class Buffers>
struct Uploads {
  std::map<TileKey, std::shared_ptr<const Buffers>> tiles;
  std::vector<TileKey> arrivals;
  std::vector<LoadFailure> failures;

  const StreamUpdate<Buffers>& apply(const StreamUpdate<Buffers>& update) {
    for (const TileKey key : update.left) EXPECT_EQ(tiles.erase(key), 1U);
    for (const auto& tile : update.arrived) {
      EXPECT_TRUE(tiles.emplace(tile->key, tile).second);
      arrivals.push_back(tile->key);
    }
    failures.insert(failures.end(), update.failed.begin(), update.failed.end());
    return update;  // NOLINT(bugprone-return-const-ref-from-parameter): the stream owns it
  }

  template <class Stream>
  const StreamUpdate<Buffers>& settle(Stream& stream, const View& view) {
    for (int frame = 0; frame < 500; ++frame) {
      if (const auto& update = apply(stream.update(view)); update.settled) return update;
    }
    fail("the stream never settled");
  }
};

class HeightStreaming : public ::testing::Test {
 protected:
  static std::filesystem::path archive() {
    static const TempFolder folder;
    static const HeightfieldLayout layout = write_heightfield(
        folder / "a.talus", steep_heights({1100, 300}, 1), {.south_west = {5000, -300}});
    return folder / "a.talus";
  }

  /// Draws as a shader would, from the uploaded buffers alone.
  [[nodiscard]] Drawing drawing(const HeightStream& stream) const {
    const auto vertex = [&](const Patch& patch, glm::ivec2 v) {
      const PatchTexels texels = patch_texels(terrain, patch);
      const glm::ivec2 texel = texels.first + v * texels.step;
      const float height =
          uploads.tiles.at(texels.tile)->heights.at(texel.y * HeightBuffers::side + texel.x);
      const glm::dvec3 placed = stream.vertex(patch, v);
      if (v % 2 == glm::ivec2(0)) {
        EXPECT_EQ(placed.z, terrain.placement().offset.z + height);
      }
      return placed;
    };
    return {stream.selection(), vertex, [&](glm::dvec2 p) { return stream.drawn_height(p); }};
  }

  std::shared_ptr<WatchedStore> store = std::make_shared<WatchedStore>(archive());
  Terrain terrain = Terrain::open(store).placed({.offset = {-5000, 300, 10}, .scale = {1, 1, 0.3}});
  Uploads<HeightBuffers> uploads;
  View view{.eye = {500, 250, 25}, .lod_factor = 1};
  PatchOptions small{.patch_quads = 8};
  Dice dice{3};
};

TEST_F(HeightStreaming, HalfLoadedGroundIsWholeAndNoUpdateReadsTheDisk) {
  for (const Transition transition : {Transition::morph, Transition::stitch}) {
    HeldLoads loads;
    uploads = {};
    HeightStream stream(terrain, {.executor = loads.executor(), .buffers = {.normals = false}},
                        small);
    stream.set_transition(transition);
    EXPECT_FALSE(stream.update(view).settled);
    EXPECT_FALSE(stream.drawn_height({500, 250}));
    while (!loads.waiting.empty()) {
      loads.run(static_cast<size_t>(dice.between(0, static_cast<double>(loads.waiting.size()))));
      const int reads = store->reads;
      uploads.apply(stream.update(view));
      EXPECT_EQ(drawing(stream).open_sides(), 0);
      drawing(stream).expect_covered_once(view, dice);
      EXPECT_EQ(store->reads, reads);
    }
    EXPECT_GT(uploads.arrivals.size(), 6U);
    EXPECT_NEAR(stream.drawn_height({500.3, 250.1}).value(), terrain.height({500.3, 250.1}).value(),
                1e-4);
  }
}

TEST_F(HeightStreaming, TilesArriveCoarseAndNearFirstAndNoFasterThanAsked) {
  HeightStream stream(terrain, {.executor = load_at_once, .arrivals_per_update = 1});
  while (!uploads.apply(stream.update(view)).settled) {
    EXPECT_LE(uploads.apply(stream.update(view)).arrived.size(), 1U);
  }
  EXPECT_TRUE(std::ranges::is_sorted(uploads.arrivals, {}, &TileKey::level));
  EXPECT_EQ(*std::ranges::find(uploads.arrivals, 3, &TileKey::level), (TileKey{3, 1, 0}));
  const size_t before = allocations();
  stream.update(view);
  EXPECT_EQ(allocations(), before);
}

TEST_F(HeightStreaming, AParentStaysUntilItsChildrenAreConfirmed) {
  HeightStream stream(terrain, {.executor = load_at_once, .await_confirmation = true});
  stream.update(view);
  stream.confirm(stream.update(view).arrived.at(0)->key);
  for (int frame = 0; frame < 4; ++frame) EXPECT_FALSE(uploads.apply(stream.update(view)).settled);
  EXPECT_EQ(stream.selection().patches()[0].lod, 3);
  for (const TileKey key : uploads.arrivals) stream.confirm(key);
  stream.update(view);
  EXPECT_EQ(stream.selection().patches()[0].lod, 2);
}

TEST_F(HeightStreaming, ACorruptTileIsReportedOnceAndItsParentStays) {
  store->damaged = {3, 1, 0};
  HeightStream stream(terrain, {.executor = load_at_once}, small);
  uploads.settle(stream, view);
  uploads.apply(stream.update(view));
  ASSERT_EQ(uploads.failures.size(), 1U);
  EXPECT_THAT(uploads.failures[0].message, HasSubstr("a.talus: height tile 3/1/0"));
  EXPECT_EQ(drawing(stream).open_sides(), 0);
  drawing(stream).expect_covered_once(view, dice);
  EXPECT_THAT(error_of([&] { (void)terrain.height({500, 250}); }), HasSubstr("3/1/0"));
}

TEST_F(HeightStreaming, ABudgetTooSmallGivesCoarserGroundAndAFlag) {
  const uint64_t budget = 1500000;
  HeightStream stream(
      terrain, {.executor = load_at_once, .budget_bytes = budget, .buffers = {.normals = false}},
      small);
  for (int frame = 0; frame < 24; ++frame) {
    view.eye.x = 45.0 * frame;
    EXPECT_LE(uploads.apply(stream.update(view)).resident_bytes, budget);
    EXPECT_EQ(drawing(stream).open_sides(), 0);
  }
  view.eye.x = 512;
  EXPECT_TRUE(uploads.settle(stream, view).over_budget);
  EXPECT_GT(stream.selection().patches()[0].lod, 0);
  EXPECT_GT(uploads.arrivals.size(), uploads.tiles.size());

  HeightStream starved(terrain, {.executor = load_at_once, .budget_bytes = 0});
  EXPECT_TRUE(Uploads<HeightBuffers>().settle(starved, view).over_budget);
  EXPECT_TRUE(starved.drawn_height({500, 250})) << "the root always loads";
}

TEST_F(HeightStreaming, NormalsMatchTheQueriesInEitherAxes) {
  const Terrain array = terrain_of(steep_heights({1100, 300}, 1)).placed({.scale = {1, 1, 0.3}});
  for (const Terrain& source : {terrain, array}) {
    const glm::dvec3 n = source.ground({256 + 40, 100}).value().smooth_normal;
    const HeightBuffers tile = read_height_buffers(source, {3, 1, 0}, {.y_up = true});
    const glm::dvec3 stored(tile.normals.at(100 * HeightBuffers::side + 40));
    EXPECT_LT(glm::distance(stored / 127.0, glm::dvec3(n.x, n.z, -n.y)), 0.03);
  }
}

TEST_F(HeightStreaming, ItsOwnThreadLoadsWhileOthersQuery) {
  const std::jthread asker([&](const std::stop_token& stop) {
    for (Dice own(1); !stop.stop_requested(); std::this_thread::yield()) {
      EXPECT_TRUE(terrain.ground(own.in(plan_of(terrain.bounds()))));
    }
  });
  HeightStream stream(terrain, {.budget_bytes = 4000000});
  for (const double x : {100.0, 1000.0}) {
    view.eye.x = x;
    while (!uploads.apply(stream.update(view)).settled) std::this_thread::yield();
    EXPECT_EQ(stream.selection().patches()[0].lod, 0);
  }
}

TEST_F(HeightStreaming, LoadsMayOutliveTheStream) {
  HeldLoads loads;
  HeightStream(terrain, {.executor = loads.executor()}).update(view);
  HeightStream(terrain).update(view);
  const int reads = store->reads;
  loads.run(0);
  EXPECT_GT(store->reads, reads);
}

class MeshStreaming : public ::testing::Test {
 protected:
  Terrain open(const MeshPlan& plan) {
    write_mesh_terrain(folder / "a.talus", plan);
    store = std::make_shared<WatchedStore>(folder / "a.talus");
    return Terrain::open(store);
  }
  static MeshPlan hills() { return {.tiles = whole_level(3), .height = local_mesh_plan().height}; }

  /// The triangles drawn, without skirts.
  [[nodiscard]] std::vector<Triangle> drawn(const MeshStream& stream) const {
    std::vector<Triangle> triangles;
    for (const TileKey key : stream.tiles()) {
      const MeshBuffers& tile = *uploads.tiles.at(key);
      const auto at = [&](size_t i) {
        return tile.origin + glm::dvec3(tile.positions.at(tile.indices[i]));
      };
      for (size_t i = 0; i < tile.surface_indices; i += 3)
        triangles.push_back({at(i), at(i + 1), at(i + 2)});
    }
    return triangles;
  }

  void expect_covered_once(const MeshStream& stream) {
    const std::vector<Triangle> triangles = drawn(stream);
    for (int i = 0; i < 10; ++i) {
      const glm::dvec2 point = dice.in(plan_of(stream.terrain().bounds()));
      const auto over = [&](const Triangle& t) { return height_on(t, point).has_value(); };
      ASSERT_EQ(std::ranges::count_if(triangles, over), 1);
      EXPECT_NEAR(stream.drawn_height(point).value(),
                  height_on(*top_triangle(triangles, point), point).value(), 1e-3);
    }
  }

  TempFolder folder;
  std::shared_ptr<WatchedStore> store;
  Uploads<MeshBuffers> uploads;
  View view{.eye = {mesh_square.low + 20.0, 440}, .focal_pixels = 150};
  Dice dice{5};
};

TEST_F(MeshStreaming, SelectionFollowsScreenErrorAndReadsNoTile) {
  const Terrain terrain = open(hills());
  std::vector<TileKey> tiles;
  // The root's edges are 64 m: a tenth of that spans 3 pixels from 320 m.
  const double top = terrain.bounds().high.z;
  select_mesh_tiles(terrain, {.eye = {mesh_square.centre(), top + 325}, .focal_pixels = 150},
                    tiles);
  EXPECT_EQ(tiles.size(), 1U);
  select_mesh_tiles(terrain, {.eye = {mesh_square.centre(), top + 315}, .focal_pixels = 150},
                    tiles);
  EXPECT_EQ(tiles.size(), 4U);
  select_mesh_tiles(terrain, view, tiles);
  EXPECT_EQ(tiles.front(), (TileKey{3, 0, 0}));
  EXPECT_EQ(tiles.back(), (TileKey{1, 1, 1}));
  select_mesh_tiles(terrain, View::perspective(view.eye, {-1, -1, 0}, {0, 0, 1}, 1, {99, 99}),
                    tiles);
  EXPECT_THAT(tiles, ::testing::ElementsAre(TileKey{3, 0, 0}));
  select_mesh_tiles(terrain.placed({.offset = {1e6, 0, 0}}), view, tiles);
  EXPECT_EQ(tiles.size(), 1U);
  EXPECT_EQ(store->reads, 0);
}

TEST_F(MeshStreaming, HalfLoadedGroundIsCoveredOnceAndEndsAsSelected) {
  const Terrain terrain =
      open(hills()).placed({.offset = {-500000, -5200000, 3}, .scale = {1, 1, 1.1}});
  view.eye = terrain.placement().to_world(view.eye);
  HeldLoads loads;
  MeshStream stream(terrain, {.executor = loads.executor()});
  stream.update(view);
  while (!loads.waiting.empty()) {
    loads.run(static_cast<size_t>(dice.between(0, static_cast<double>(loads.waiting.size()))));
    uploads.apply(stream.update(view));
    expect_covered_once(stream);
  }
  std::vector<TileKey> wanted;
  select_mesh_tiles(terrain, view, wanted);
  EXPECT_THAT(wanted, ::testing::ElementsAreArray(stream.tiles()));
}

TEST_F(MeshStreaming, ACorruptTileKeepsItsParentAndTheLeastRecentlyUsedLeave) {
  const Terrain terrain = open(hills());
  store->damaged = {3, 0, 0};
  MeshStream roomy(terrain, {.executor = load_at_once});
  const uint64_t one_view = uploads.settle(roomy, view).resident_bytes;
  EXPECT_THAT(uploads.failures.at(0).message, HasSubstr("3/0/0"));
  EXPECT_EQ(roomy.tiles()[0], (TileKey{2, 0, 0}));
  expect_covered_once(roomy);

  uploads = {};
  MeshStream stream(terrain, {.executor = load_at_once, .budget_bytes = one_view * 7 / 4});
  for (const glm::dvec2 corner : {glm::dvec2(20, 20), {364, 20}, {364, 364}}) {
    view.eye = {mesh_square.low + corner, 440};
    const auto& update = uploads.settle(stream, view);
    EXPECT_LE(update.resident_bytes, one_view * 7 / 4);
    EXPECT_FALSE(update.over_budget);
    expect_covered_once(stream);
  }
  EXPECT_FALSE(uploads.tiles.contains({3, 1, 1})) << "the first corner has left";
  EXPECT_TRUE(uploads.tiles.contains({3, 7, 0})) << "the second is still there";
}

TEST_F(MeshStreaming, AnyBudgetSettles) {
  const Terrain terrain = open(hills());
  for (uint64_t budget = 0; budget < 100000; budget += 7001) {
    uploads = {};
    MeshStream stream(terrain, {.executor = load_at_once, .budget_bytes = budget});
    EXPECT_TRUE(uploads.settle(stream, view).over_budget);
    EXPECT_TRUE(stream.update(view).arrived.empty());
    expect_covered_once(stream);
  }
}

TEST_F(MeshStreaming, BuffersTurnYUpAndKeepTheirMaterials) {
  const Terrain terrain = open(hills());
  const MeshBuffers z_up = read_mesh_buffers(terrain, {1, 0, 1});
  const MeshBuffers y_up = read_mesh_buffers(terrain, {1, 0, 1}, {.y_up = true});
  const auto turned = [](const auto& v) { return glm::dvec3(v.x, v.z, -v.y); };
  EXPECT_EQ(y_up.origin, turned(z_up.origin));
  EXPECT_EQ(glm::dvec3(y_up.positions[9]), turned(z_up.positions[9]));
  EXPECT_EQ(glm::dvec3(y_up.normals[9]), turned(z_up.normals[9]));
  EXPECT_EQ(z_up.materials.size(), z_up.positions.size());
  EXPECT_EQ(z_up.indices.size() - z_up.surface_indices, 4U * 6 * 6) << "a skirt quad for each side";
  EXPECT_THAT(error_of([&] { const HeightStream bad(terrain); }), HasSubstr("talus bake"));
}

TEST_F(MeshStreaming, AGlobeCutsMissingSiblingsFromTheirParentAndHidesItsFarSide) {
  const TileKey deep{8, 271, 194};  // over 11 E, 47 N
  const Terrain terrain = open({.frame = Frame::globe, .tiles = {deep}, .height = [](glm::dvec2 p) {
                                  return 900 + 800 * std::sin(p.x * 9);
                                }});
  const glm::dvec2 below = tile_box(globe::root(), deep).centre();
  view = {.eye = to_ecef({below, 9000})};
  MeshStream stream(terrain);
  while (!uploads.apply(stream.update(view)).settled) std::this_thread::yield();
  EXPECT_EQ(stream.tiles()[0], deep);
  for (const TileKey key : stream.tiles()) EXPECT_GT(key.level, 1) << to_string(key);
  for (int i = 0; i < 100; ++i) {
    const glm::dvec2 point = dice.in(Box2{below, below}.grown(1.5));
    const auto over = [&](TileKey key) { return tile_box(globe::root(), key).contains(point); };
    ASSERT_EQ(std::ranges::count_if(stream.tiles(), over), 1);
    EXPECT_EQ(stream.drawn_height(point), terrain.height(point));
  }
  const TileKey sibling{8, deep.x ^ 1, deep.y};
  const MeshBuffers& cut = *uploads.tiles.at(sibling);
  Box2 covered;
  for (const glm::vec3& p : cut.positions) covered.add(from_ecef(cut.origin + glm::dvec3(p)));
  EXPECT_LT(glm::distance(covered.low, tile_box(globe::root(), sibling).low), 1e-6);
  EXPECT_LT(glm::distance(covered.high, tile_box(globe::root(), sibling).high), 1e-6);
}

}  // namespace
}  // namespace talus::testing
