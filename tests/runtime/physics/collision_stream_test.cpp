#include <atomic>
#include <map>
#include <thread>

#include "runtime/fixtures/loading.h"
#include "runtime/physics/scenes.h"
#include "support/heightfield.h"
#include "talus/runtime/edits.h"

namespace talus::testing {
namespace {

/// What a physics engine holds, if it does as each update says.
struct Bodies {
  explicit Bodies(const Terrain& terrain,
                  const CollisionOptions& options = {.executor = load_at_once})
      : stream(terrain, options) {}

  const CollisionUpdate& update(const std::vector<CollisionFocus>& foci) {
    const CollisionUpdate& update = stream.update(foci);
    for (const TileKey key : update.left) EXPECT_EQ(pieces.erase(key), 1U);
    for (const auto& piece : update.arrived) EXPECT_TRUE(pieces.emplace(piece->key, piece).second);
    for (const auto& piece : update.changed) pieces.at(piece->key) = piece;
    changes += static_cast<int>(update.changed.size());
    failures.insert(failures.end(), update.failed.begin(), update.failed.end());
    uint64_t bytes = 0;
    for (const auto& [key, piece] : pieces)
      bytes += piece->heightfield.bytes() + piece->mesh.bytes();
    EXPECT_EQ(update.resident_bytes, bytes);
    return update;
  }
  void settle(const std::vector<CollisionFocus>& foci) {
    while (!update(foci).settled) std::this_thread::yield();
  }

  /// Every sample of every piece is the terrain's as it is now.
  void expect_up_to_date() const {
    for (const auto& [key, piece] : pieces) {
      EXPECT_THAT(
          piece->heightfield.heights,
          ::testing::Pointwise(::testing::NanSensitiveFloatEq(),
                               collision_heightfield(stream.terrain(), piece->area).heights));
    }
  }

  CollisionStream stream;
  std::map<TileKey, std::shared_ptr<const CollisionPiece>> pieces;
  std::vector<LoadFailure> failures;
  int changes = 0;
};

TEST(CollisionStream, HoldsThePiecesRoundEachFocusAndNoOthers) {
  const Terrain terrain = terrain_of(holed_heights()).placed(far_and_stretched);
  Bodies bodies(terrain, {.piece_size = 30, .arrivals_per_update = 5});
  const Box2 whole = plan_of(terrain.bounds());
  Dice dice(3);
  for (int round = 0; round < 6; ++round) {
    const std::vector<CollisionFocus> foci{{dice.in(whole.grown(20)), 40}, {dice.in(whole), 0}};
    bodies.settle(foci);
    for (const CollisionFocus& focus : foci) EXPECT_TRUE(bodies.stream.ready(focus));
    for (int i = 0; i < 50; ++i) {
      const glm::dvec2 point =
          i == 0 ? foci[1].point : foci[0].point + dice.in({{-28, -28}, {28, 28}});
      const auto holds = [&](const auto& item) { return item.second->area.contains(point); };
      EXPECT_EQ(std::ranges::count_if(bodies.pieces, holds), whole.contains(point) ? 1 : 0);
    }
    for (const auto& item : bodies.pieces) {
      const CollisionPiece& piece = *item.second;
      EXPECT_TRUE(std::ranges::any_of(foci, [&](const CollisionFocus& focus) {
        return piece.area.grown(focus.radius + 12).contains(focus.point);
      }));
      EXPECT_EQ(piece.mesh.empty(), !piece.heightfield.has_holes);
    }
  }
  bodies.expect_up_to_date();
  bodies.settle({});
  EXPECT_TRUE(bodies.pieces.empty());
}

TEST(CollisionStream, NeverWaitsAndLoadsTheNearestFirst) {
  std::vector<std::function<void()>> waiting;
  Bodies bodies(terrain_of(holed_heights()),
                {.executor = queue_in(waiting), .arrivals_per_update = 3});
  const CollisionFocus focus{{140, 140}, 100};
  for (int i = 0; i < 3; ++i) EXPECT_FALSE(bodies.update({focus}).settled);
  ASSERT_EQ(waiting.size(), 3U);
  EXPECT_FALSE(bodies.stream.ready({focus.point, 1}));
  waiting[0]();
  bodies.update({focus});
  EXPECT_TRUE(bodies.stream.ready({focus.point, 1}));
  EXPECT_FALSE(bodies.stream.ready(focus));
  // What arrives after its focus has gone is dropped.
  waiting[1]();
  EXPECT_TRUE(bodies.update({}).arrived.empty());
}

TEST(CollisionStream, ReportsOnlyThePiecesThatAnEditTouches) {
  const Terrain terrain = terrain_of(steep_heights({257, 257}, 1));
  Bodies bodies(terrain, {.executor = load_at_once, .piece_size = 64});
  const std::vector<CollisionFocus> foci{{{128, 128}, 200}};
  bodies.settle(foci);
  ASSERT_EQ(bodies.pieces.size(), 16U);
  TerrainEditor editor(terrain);
  editor.dig({.centre = {96, 96}, .radius = 5});
  bodies.settle(foci);
  EXPECT_EQ(bodies.changes, 1);

  // The second edit comes while the first one's piece is on its way.
  editor.dig({.centre = {128, 30}, .radius = 5});
  bodies.update(foci);
  editor.raise({.centre = {128, 30}, .radius = 5}, 9);
  bodies.settle(foci);
  bodies.expect_up_to_date();

  editor.cut_hole({.centre = {32, 32}, .radius = 48});
  bodies.settle(foci);
  EXPECT_EQ(bodies.pieces.size(), 15U);
  editor.revert();
  bodies.settle(foci);
  EXPECT_EQ(bodies.pieces.size(), 16U);
  bodies.expect_up_to_date();
}

TEST(CollisionStream, TriesAFailedPieceAgain) {
  const auto store = std::make_shared<WatchedStore>(painted_archive());
  double now = 0;
  Bodies bodies(Terrain::open(store),
                {.executor = load_at_once, .retry = {.clock = [&] { return now; }}});
  const CollisionFocus focus{{500030, 5200020}, 1};
  store->broken = true;
  for (int step = 0; step < 20; ++step, now += 0.25) bodies.settle({focus});
  ASSERT_EQ(bodies.failures.size(), 1U);
  EXPECT_THAT(bodies.failures[0].message, ::testing::HasSubstr("the disc is out"));
  EXPECT_FALSE(bodies.stream.ready(focus));
  EXPECT_EQ(bodies.update({focus}).retrying, 1);
  store->broken = false;
  for (int step = 0; step < 60; ++step, now += 0.25) bodies.update({focus});
  EXPECT_TRUE(bodies.stream.ready(focus));
  ASSERT_EQ(bodies.pieces.size(), 1U);
  EXPECT_FALSE(bodies.pieces.begin()->second->heightfield.materials.empty());
}

TEST(CollisionStream, ReportsAFailureThatCameWhileItsFocusWasAway) {
  for (const int most_tries : {0, 1}) {
    const auto store = std::make_shared<WatchedStore>(painted_archive());
    Bodies bodies(Terrain::open(store), {.executor = load_at_once,
                                         .retry = {.first_delay = 0, .most_tries = most_tries}});
    const CollisionFocus focus{{500030, 5200020}, 1};
    store->broken = true;
    bodies.update({focus});
    bodies.update({});
    EXPECT_TRUE(bodies.failures.empty());
    for (int i = 0; i < 5; ++i) bodies.update({focus});
    ASSERT_EQ(bodies.failures.size(), 1U);
    EXPECT_THAT(bodies.failures[0].message, ::testing::HasSubstr("the disc is out"));
  }
}

TEST(CollisionStream, LoadsMayOutliveItAndItsTerrain) {
  std::vector<std::function<void()>> waiting;
  auto store = std::make_shared<WatchedStore>(painted_archive());
  const std::weak_ptr<WatchedStore> watched = store;
  Bodies(Terrain::open(std::move(store), {.cache_bytes = 1}), {.executor = queue_in(waiting)})
      .update({{{500030, 5200020}, 50}});
  ASSERT_FALSE(waiting.empty());
  const int before = watched.lock()->reads;
  for (const auto& load : waiting) load();
  EXPECT_GT(watched.lock()->reads, before);
  waiting.clear();
  EXPECT_TRUE(watched.expired());
}

TEST(CollisionStream, FollowsEditsFromAnotherThread) {
  const Terrain terrain = terrain_of(steep_heights({129, 129}, 1)).placed(far_and_stretched);
  Bodies bodies(terrain, {.executor = load_threads(2), .piece_size = 24});
  const Box2 whole = plan_of(terrain.bounds());
  const std::vector<CollisionFocus> foci{{whole.centre(), 200}};
  std::atomic<bool> done = false;
  std::thread digger([&] {
    Dice dice(6);
    for (int i = 0; i < 100; ++i)
      TerrainEditor(terrain).dig({.centre = dice.in(whole), .radius = 6});
    done = true;
  });
  for (; !done; std::this_thread::yield()) bodies.update(foci);
  digger.join();
  bodies.settle(foci);
  EXPECT_EQ(bodies.pieces.size(), 64U);
  bodies.expect_up_to_date();
}

TEST(CollisionStream, QueriesNearAFocusReadNothingHoweverSmallTheCache) {
  const TempFolder folder;
  write_heightfield(folder / "long.talus", Grid<float>(2400, 5, 1));
  write_mesh_terrain(
      folder / "mesh.talus",
      {.tiles = whole_level(3), .height = [](glm::dvec2) { return 1.0; }, .quads = 2});
  for (const char* name : {"long.talus", "mesh.talus"}) {
    const auto store = std::make_shared<WatchedStore>(folder / name);
    const Terrain terrain = Terrain::open(store, {.cache_bytes = 1});
    const Box2 whole = plan_of(terrain.bounds());
    const glm::dvec2 near = whole.low + glm::dvec2(255.5, 2);
    const auto reads_near = [&] {
      for (int back = 0; whole.high.x - back > near.x + 300; back += 40)
        (void)terrain.height({whole.high.x - back, near.y});
      for (int back = 0; whole.high.y - back > near.y + 100; back += 40)
        (void)terrain.height({near.x, whole.high.y - back});
      const int before = store->reads;
      EXPECT_TRUE(terrain.ground(near));
      EXPECT_TRUE(terrain.ray_cast({{near, 2}, {0.1, 0.1, -1}}));
      return store->reads - before;
    };
    Bodies bodies(terrain);
    bodies.settle({{near, 0.25}});
    EXPECT_EQ(reads_near(), 0) << name;
    bodies.settle({});
    EXPECT_GT(reads_near(), 0) << name;
  }
}

TEST(CollisionStream, GoesRoundTheGlobe) {
  const TempFolder folder;
  write_mesh_terrain(folder / "globe.talus", antimeridian_plan());
  const Terrain globe = Terrain::open(folder / "globe.talus");
  Bodies bodies(globe);
  bodies.settle({{{180, 45.04}, 100}});
  int west = 0;
  for (const auto& [key, piece] : bodies.pieces) {
    west += piece->area.low.x > 0 ? 1 : 0;
    EXPECT_LT(glm::distance(to_ecef({piece->area.centre(), 0}), to_ecef({180, 45.04, 0})), 125);
    EXPECT_FALSE(piece->mesh.empty());
  }
  EXPECT_GT(west, 15);
  EXPECT_EQ(2 * west, std::ssize(bodies.pieces));
}

TEST(CollisionStream, RefusesBadRequestsAndLosesNothing) {
  const Terrain terrain = terrain_of(Grid<float>(9, 9));
  for (const CollisionOptions& options :
       {CollisionOptions{.piece_size = 0}, {.arrivals_per_update = 0}}) {
    EXPECT_THAT(error_of([&] { CollisionStream(terrain, options); }),
                ::testing::HasSubstr("must be"));
  }
  const TempFolder folder;
  write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  Bodies bodies(Terrain::open(folder / "m.talus"), {.executor = load_at_once, .piece_size = 0.5});
  const CollisionFocus focus{mesh_square.low + 10.0, 0.1};
  bodies.settle({focus});
  for (const CollisionFocus& bad :
       {CollisionFocus{{NAN, 0}}, {focus.point, -1}, {focus.point, 1e300}}) {
    EXPECT_THAT(error_of([&] { bodies.update({bad}); }), ::testing::HasSubstr("foc"));
  }
  EXPECT_TRUE(bodies.update({focus}).left.empty());
  EXPECT_TRUE(bodies.stream.ready(focus));
}

}  // namespace
}  // namespace talus::testing
