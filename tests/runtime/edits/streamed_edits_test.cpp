#include <atomic>
#include <map>
#include <thread>

#include "runtime/edits/edit_checks.h"
#include "runtime/fixtures/loading.h"
#include "runtime/fixtures/patch_checks.h"
#include "support/heightfield.h"
#include "talus/runtime/streaming.h"

namespace talus::testing {
namespace {

/// A renderer's textures. It copies only the changed texels of a tile that it holds.
struct Textures {
  std::map<TileKey, HeightBuffers> tiles;

  void apply(const StreamUpdate<HeightBuffers>& update) {
    for (const TileKey key : update.left) EXPECT_EQ(tiles.erase(key), 1U);
    for (const auto& tile : update.arrived) EXPECT_TRUE(tiles.emplace(tile->key, *tile).second);
    for (const auto& tile : update.changed) copy_changed(*tile, tiles.at(tile->key));
  }
  void settle(HeightStream& stream, const View& view) {
    for (bool settled = false; !settled;) {
      const auto& update = stream.update(view);
      apply(update);
      settled = update.settled;
    }
  }
  void expect_current(const Terrain& terrain, const BufferOptions& options) const {
    for (const auto& [key, tile] : tiles) {
      const HeightBuffers wanted = read_height_buffers(terrain, key, options);
      EXPECT_EQ(differences(tile.heights, wanted.heights), 0) << to_string(key);
      EXPECT_EQ(normal_gap(tile, wanted), 0) << to_string(key);
      for (size_t layer = 0; layer < wanted.splat.layers.size(); ++layer) {
        const auto whole = [&](const SplatTile& splat) {
          return splat.layers[layer].empty() ? Grid<uint8_t>(257, 257) : splat.layers[layer];
        };
        EXPECT_TRUE(whole(tile.splat) == whole(wanted.splat)) << to_string(key);
      }
    }
  }

 private:
  static void copy_changed(const HeightBuffers& from, HeightBuffers& to) {
    const int width = from.changed_size.x;
    for (int y = from.changed_first.y; y < from.changed_first.y + from.changed_size.y; ++y) {
      const int first = y * HeightBuffers::side + from.changed_first.x;
      std::copy_n(&from.heights[first], width, &to.heights[first]);
      std::copy_n(&from.normals[first], width, &to.normals[first]);
      for (size_t layer = 0; layer < from.splat.layers.size(); ++layer) {
        if (from.splat.layers[layer].empty()) continue;
        if (to.splat.layers[layer].empty()) to.splat.layers[layer] = {257, 257};
        std::copy_n(&from.splat.layers[layer].values()[first], width,
                    &to.splat.layers[layer].values()[first]);
      }
    }
  }
};

class StreamedEdits : public ::testing::Test {
 protected:
  static std::filesystem::path archive() {
    static const TempFolder folder;
    static const HeightfieldLayout layout =
        write_heightfield(folder / "a.talus", steep_heights({700, 130}, 1));
    return folder / "a.talus";
  }
  static void expect_no_crack(const HeightStream& stream) {
    const Drawing drawing{stream.selection(),
                          [&](const Patch& patch, glm::ivec2 v) { return stream.vertex(patch, v); },
                          [&](glm::dvec2 point) { return stream.drawn_height(point); }};
    EXPECT_EQ(drawing.open_sides(), 0);
  }

  std::shared_ptr<WatchedStore> store = std::make_shared<WatchedStore>(archive());
  Terrain terrain = Terrain::open(store);
  TerrainEditor editor{terrain};
  StreamOptions options{.executor = load_at_once};
  View view{.eye = {250, 60, 25}, .lod_factor = 1};
  Textures textures;
  Dice dice{3};
};

TEST_F(StreamedEdits, OnlyChangedTilesLeaveAndArriveAndNoneIsRead) {
  HeightStream stream(terrain, options);
  textures.settle(stream, view);
  editor.dig({{200, 60}, 10, 30});
  const int reads = store->reads;
  const auto& update = stream.update(view);
  textures.apply(update);
  EXPECT_EQ(store->reads, reads);
  EXPECT_THAT(update.left,
              ::testing::UnorderedElementsAre(TileKey{}, TileKey{1, 0, 0}, TileKey{2, 0, 0}));
  EXPECT_EQ(update.arrived.size(), 3U);
  EXPECT_TRUE(update.changed.empty());
  for (const auto& tile : update.arrived) EXPECT_LE(tile->changed_size.x * tile->stride, 40);
  EXPECT_NEAR(stream.drawn_height({200, 60}).value(), terrain.height({200, 60}).value(), 1e-4);
  EXPECT_TRUE(stream.update(view).arrived.empty());
  textures.expect_current(terrain, {});
}

TEST_F(StreamedEdits, PartialUploadsKeepUpWithEditsAndUndoing) {
  options.change_in_place = true;
  options.buffers = {.y_up = true, .splat = true};
  for (const Terrain& ground : {terrain, painted_terrain_of(steep_heights({520, 40}, 2))}) {
    TerrainEditor brush(ground.placed({.scale = {1, 1, 0.5}}));
    HeightStream stream(brush.terrain(), options);
    textures = {};
    textures.settle(stream, view);
    for (int round = 0; round < 2; ++round) {
      const EditCheckpoint start = brush.checkpoint();
      for (int i = 0; i < 12; ++i) {
        edit_at_random(brush, dice, true);
        if (i % 3 != 0) textures.apply(stream.update(view));
        if (round == 1 && i == 8) brush.restore(start);
      }
      textures.settle(stream, view);
    }
    textures.expect_current(brush.terrain(), options.buffers);
  }
}

TEST_F(StreamedEdits, TheGroundStaysDrawnWhereTilesAwaitConfirmation) {
  options.await_confirmation = true;
  HeightStream stream(terrain, options);
  for (bool settled = false; !settled;) {
    const auto& update = stream.update(view);
    textures.apply(update);
    for (const auto& tile : update.arrived) stream.confirm(tile->key);
    settled = update.settled;
  }
  editor.dig({{250, 60}, 10, 30});
  textures.apply(stream.update(view));
  EXPECT_NEAR(stream.drawn_height({250, 60}).value(), terrain.height({250, 60}).value(), 1e-4);
  textures.expect_current(terrain, {});
}

TEST_F(StreamedEdits, LoadsInFlightBringNoOldGroundAndNoCrackOpens) {
  std::vector<std::function<void()>> waiting;
  options.executor = queue_in(waiting);
  options.buffers.normals = false;
  view.eye = {256, 60, 5};
  HeightStream stream(terrain, options, {.patch_quads = 16});
  textures.apply(stream.update(view));
  while (!waiting.empty()) {
    waiting.front()();
    waiting.erase(waiting.begin());
    editor.raise({{256, dice.between(20, 110)}, 12}, dice.between(-200, 200));
    const auto& update = stream.update(view);
    textures.apply(update);
    textures.expect_current(terrain, options.buffers);
    expect_no_crack(stream);
  }
  EXPECT_TRUE(textures.tiles.contains({2, 0, 0}) && textures.tiles.contains({2, 1, 0}));
}

TEST_F(StreamedEdits, GroundComesBackWhereAWholeTileHadNone) {
  Grid<float> heights(513, 20, 1);
  for (int y = 0; y < 20; ++y) std::fill_n(&heights(256, y), 257, NAN);
  TerrainEditor island(terrain_of(heights));
  view.eye = {400, 10, 5};
  HeightStream stream(island.terrain(), options);
  textures.settle(stream, view);
  EXPECT_FALSE(stream.drawn_height({400, 10}));
  island.write_heights({{390, 0}, {20, 20}}, std::vector<double>(400, 3));
  textures.settle(stream, view);
  EXPECT_EQ(stream.drawn_height({400, 10}), 3);
}

TEST_F(StreamedEdits, AnotherThreadMayEditWhileTilesLoad) {
  HeightStream stream(terrain, {.change_in_place = true});
  std::atomic<bool> done = false;
  std::jthread digger([&] {
    Dice own(9);
    for (int i = 0; i < 30; ++i) edit_at_random(editor, own, false);
    done = true;
  });
  do {
    textures.apply(stream.update(view));
    expect_no_crack(stream);
  } while (!done);
  textures.settle(stream, view);
  textures.expect_current(terrain, {});
}

}  // namespace
}  // namespace talus::testing
