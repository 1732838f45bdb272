#include "bake/bake_heightfield.h"

#include <atomic>
#include <cmath>

#include "archive/open_store.h"
#include "formats/normal_tile.h"
#include "support/fixtures.h"
#include "talus/core/error.h"

namespace talus {
namespace {

/// A RAW heightmap three cells wide, with a void across the first border between cells.
class BakeStrip : public ::testing::Test {
 protected:
  static constexpr glm::ivec2 size{2300, 20};

  BakeStrip() {
    std::vector<float> heights;
    for (int y = 0; y < size.y; ++y) {
      for (int x = 0; x < size.x; ++x) {
        const bool is_void = std::abs(x - 1024) < 30 && y > 4 && y < 12;
        heights.push_back(is_void ? NAN : static_cast<float>(9 * std::sin(x / 40.0) + 0.3 * y));
      }
    }
    source = folder.write("strip.r32", {reinterpret_cast<const char*>(heights.data()),
                                        heights.size() * sizeof(float)});
    options.source.heightmap.raw_size = size;
    options.source.heightmap.first_row = FirstRow::south;
  }

  [[nodiscard]] uint64_t digest(const std::string& name) const {
    const auto store = open_store(folder / name);
    return store->table().layers.at(Layer::height).digest ^
           store->table().layers.at(Layer::normal).digest;
  }

  /// The tiles' pairs of border samples, heights and normals, that differ.
  [[nodiscard]] int cracks(const std::string& name) const {
    const auto store = open_store(folder / name);
    const HeightfieldLayout layout = heightfield_layout(store->table(), name);
    const auto read = [&](TileKey key) {
      const HeightTile tile = decode_height_tile(store->read(Layer::height, key).value_or(Bytes()));
      return std::pair(tile, decode_normal_tile(store->read(Layer::normal, key).value_or(Bytes()),
                                                tile, layout));
    };
    int count = 0;
    for (const TileEntry& entry : store->index(Layer::height)) {
      if (entry.key.x == 0) continue;
      const auto [east, east_normals] = read(entry.key);
      const auto [west, west_normals] = read({entry.key.level, entry.key.x - 1, entry.key.y});
      for (int y = 0; y < height_tile_samples; ++y) {
        count += int(west.codes(256, y) != east.codes(0, y)) +
                 int(west_normals(256, y) != east_normals(0, y)) +
                 int(west.is_hole(256, y) != east.is_hole(0, y));
      }
    }
    return count;
  }

  testing::TempFolder folder;
  std::string source;
  BakeOptions options;
};

TEST_F(BakeStrip, CellsAgreeOnTheirBorders) {
  options.keep_holes = true;
  EXPECT_EQ(bake_heightfield({source}, folder / "own.talus", options).number("holes"), 59 * 7);
  EXPECT_EQ(cracks("own.talus"), 0);
  options.spacing = 0.997;
  bake_heightfield({source}, folder / "resampled.talus", options);
  EXPECT_EQ(cracks("resampled.talus"), 0);
}

TEST_F(BakeStrip, AStoppedRunGoesOnToTheSameBytes) {
  bake_heightfield({source}, folder / "whole.talus", options, {.threads = 3});
  std::atomic<bool> stop = false;
  const RunOptions stopping{.threads = 1,
                            .progress = [&](std::string_view stage,
                                            double done) { stop = stage == "baking" && done > 0; },
                            .cancelled = [&] { return stop.load(); }};
  EXPECT_THROW(bake_heightfield({source}, folder / "resumed.talus", options, stopping), Cancelled);
  EXPECT_FALSE(std::filesystem::exists(folder / "resumed.talus"));
  EXPECT_EQ(bake_heightfield({source}, folder / "resumed.talus", options).number("cells_kept"), 1);
  EXPECT_EQ(digest("resumed.talus"), digest("whole.talus"));
}

TEST_F(BakeStrip, ShardsFinishToTheSameBytes) {
  bake_heightfield({source}, folder / "whole.talus", options);
  WorkingCopy working_copy(folder / "merged.talus", {.job = Layer::height});
  for (const int index : {2, 1}) {
    options.shard = {index, 2};
    const auto shard = folder / ("shard" + std::to_string(index) + ".talus");
    EXPECT_LT(bake_heightfield({source}, shard, options).number("cells_made"), 3);
    const TerrainTable table = open_store_or_shard(shard)->table();
    for (const auto& [layer, info] : table.layers) working_copy.layer(layer) = info;
    working_copy.import_cells(shard);
  }
  Summary summary;
  finish_heightfield(working_copy, {}, summary);
  working_copy.publish();
  EXPECT_EQ(digest("merged.talus"), digest("whole.talus"));
}

TEST_F(BakeStrip, AnEditSeesItsMarginAndRedoesOnlyItsCells) {
  uint64_t version = 1;
  const HeightEdit shift_west{
      .margin = 5,
      .fingerprint = [&](const Box2& box) { return box.high.x > 2200 ? version : 0; },
      .apply =
          [](const SampleWindow& /*window*/, Grid<float>& heights) {
            for (int y = 0; y < heights.height(); ++y) {
              std::shift_left(heights.row(y).begin(), heights.row(y).end(), 5);
            }
            return Grid<uint8_t>();
          }};
  bake_heightfield({source}, folder / "plain.talus", options);
  bake_heightfield({source}, folder / "edited.talus", options, {}, shift_west);
  EXPECT_NE(digest("edited.talus"), digest("plain.talus"));
  EXPECT_EQ(cracks("edited.talus"), 0);
  version = 2;
  const Summary again =
      bake_heightfield({source}, folder / "edited.talus", options, {}, shift_west);
  EXPECT_EQ(again.number("cells_made"), 1);
}

}  // namespace
}  // namespace talus
