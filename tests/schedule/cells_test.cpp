#include "schedule/cells.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "core/hash.h"
#include "formats/layer_kinds.h"
#include "support/fixtures.h"
#include "talus/core/error.h"

namespace talus {
namespace {

std::vector<Cell> square_of_cells(int level) {
  std::vector<Cell> cells;
  cells.reserve(size_t{1} << (2 * level));
  for (int i = 0; i < 1 << (2 * level); ++i)
    cells.push_back({{level, i >> level, i % (1 << level)}, 1, 1.0 + i % 3});
  return cells;
}

/// Runs a pyramid, and returns the nodes that it made.
std::set<TileKey> run_pyramid(const std::filesystem::path& path, const std::vector<Cell>& cells,
                              const RunOptions& run = {}) {
  WorkingCopy working_copy(path, {Layer::mesh});
  std::mutex mutex;
  std::set<TileKey> made;
  const auto make = [&](TileKey key, CellOutput& output) {
    output.add_tile(Layer::mesh, {key}, bytes_of("tile"));
    output.counts["repairs"] = 1;
    output.reach = key.x == 0 ? Reach::near : Reach::own;
    const std::scoped_lock lock(mutex);
    made.insert(key);
  };
  Summary summary;
  run_cells(working_copy, cells, {"making", 0, make}, run, summary);
  run_parents(
      working_copy,
      [&](TileKey key, const ChildSummaries&, CellOutput& output) { make(key, output); }, run);
  add_cell_counts(working_copy, summary);
  EXPECT_EQ(summary.number("repairs"), working_copy.index(Layer::mesh).size());
  working_copy.publish();
  return made;
}

TEST(Cells, AnUpdateRedoesOnlyWhatChangedAndItsAncestors) {
  const testing::TempFolder folder;
  std::vector<Cell> cells = square_of_cells(2);
  EXPECT_EQ(run_pyramid(folder / "a.talus", cells).size(), 21U);
  EXPECT_THAT(run_pyramid(folder / "a.talus", cells), ::testing::IsEmpty());
  cells.back().fingerprint = 2;
  EXPECT_EQ(run_pyramid(folder / "a.talus", cells),
            (std::set<TileKey>{{2, 3, 3}, {1, 1, 1}, {0, 0, 0}}));
  cells.pop_back();
  EXPECT_EQ(run_pyramid(folder / "a.talus", cells), (std::set<TileKey>{{1, 1, 1}, {0, 0, 0}}));
}

TEST(Cells, ThoseFoundOneByOneAreKeptRemadeOrRemoved) {
  const testing::TempFolder folder;
  const auto made_of = [&](const std::vector<Cell>& cells) {
    WorkingCopy working_copy(folder / "a.talus", {Layer::mesh});
    CellUpdate update(working_copy);
    std::vector<TileKey> made;
    for (const Cell& cell : cells) {
      if (update.keep(cell)) continue;
      CellOutput output(working_copy);
      output.add_tile(Layer::mesh, {cell.key}, bytes_of("tile"));
      update.store(cell, std::move(output));
      made.push_back(cell.key);
    }
    update.remove_others();
    EXPECT_EQ(working_copy.index(Layer::mesh).size(), cells.size());
    working_copy.publish();
    return made;
  };
  const TileKey root{0, 0, 0};
  const TileKey child{1, 0, 0};
  EXPECT_EQ(made_of({{root, 1}, {child, 1}, {{1, 1, 0}, 1}}).size(), 3U);
  EXPECT_THAT(made_of({{root, 1}, {child, 2}}), ::testing::ElementsAre(child));
}

TEST(Cells, AChangeWithinTheFillDistanceRedoesOnlyThoseThatFilled) {
  const testing::TempFolder folder;
  std::vector<Cell> cells = square_of_cells(1);
  uint64_t surroundings = 1;
  for (Cell& cell : cells) cell.wider_fingerprint = [&](Reach) { return surroundings; };
  run_pyramid(folder / "a.talus", cells);
  EXPECT_THAT(run_pyramid(folder / "a.talus", cells), ::testing::IsEmpty());
  surroundings = 2;
  EXPECT_EQ(run_pyramid(folder / "a.talus", cells),
            (std::set<TileKey>{{1, 0, 0}, {1, 0, 1}, {0, 0, 0}}));
  cells.back().fingerprint = 20;
  EXPECT_EQ(run_pyramid(folder / "a.talus", cells), (std::set<TileKey>{{1, 1, 1}, {0, 0, 0}}));
}

TEST(Cells, OnlyThoseMadeByOtherRulesAreMadeAgain) {
  const testing::TempFolder folder;
  const std::vector<Cell> cells = square_of_cells(1);
  {
    WorkingCopy working_copy(folder / "a.talus", {Layer::mesh});
    for (const Cell& cell : cells) {
      const int method_version = method_version_of_job(Layer::mesh) - (cell.key.x == 0 ? 1 : 0);
      const PackedTile tile = working_copy.pack(Layer::mesh, {cell.key}, bytes_of("tile"));
      const uint64_t stored = hash_number(method_version, cell.fingerprint) & ~uint64_t{3};
      working_copy.put_cell({cell.key, stored, false, {{"repairs", 1}}}, {}, {&tile, 1});
    }
    working_copy.publish();
  }
  EXPECT_EQ(run_pyramid(folder / "a.talus", cells),
            (std::set<TileKey>{{1, 0, 0}, {1, 0, 1}, {0, 0, 0}}));
}

TEST(Cells, ACancelledRunGoesOnWhereItStopped) {
  const testing::TempFolder folder;
  double done = 0;
  const RunOptions run{.threads = 1,
                       .progress = [&](std::string_view, double part) { done = part; },
                       .cancelled = [&] { return done > 0.5; }};
  EXPECT_THROW(run_pyramid(folder / "a.talus", square_of_cells(2), run), Cancelled);
  EXPECT_LT(run_pyramid(folder / "a.talus", square_of_cells(2)).size(), 14U);
}

TEST(Cells, ManyThreadsStoreEveryCellAndReportProgressInTurn) {
  const testing::TempFolder folder;
  std::map<std::string, std::vector<double>> reports;
  const RunOptions run{.threads = 8, .progress = [&](std::string_view stage, double part) {
                         reports[std::string(stage)].push_back(part);
                       }};
  EXPECT_EQ(run_pyramid(folder / "a.talus", square_of_cells(4), run).size(), 341U);
  EXPECT_EQ(reports["making"].size(), 257U);
  for (const auto& [stage, parts] : reports) {
    EXPECT_TRUE(std::ranges::is_sorted(parts)) << stage;
    EXPECT_EQ(parts.back(), 1) << stage;
  }
}

TEST(Cells, ShardsShareTheWorkEvenlyAndOnce) {
  std::set<TileKey> seen;
  for (int index = 1; index <= 7; ++index) {
    double cost = 0;
    for (const Cell& cell : cells_of_shard(square_of_cells(4), {index, 7})) {
      EXPECT_TRUE(seen.insert(cell.key).second);
      cost += cell.cost;
    }
    EXPECT_NEAR(cost, 511.0 / 7, 3);
  }
  EXPECT_EQ(seen.size(), 256U);
}

}  // namespace
}  // namespace talus
