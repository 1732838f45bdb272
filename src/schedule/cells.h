#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "archive/working_copy.h"
#include "core/counts.h"
#include "core/reach.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// A quadtree node whose tiles are made from the sources, independently of every other cell.
struct Cell {
  TileKey key;
  /// A hash of the global choices and of the sources under the cell.
  uint64_t fingerprint = 0;
  /// Its rough share of the work, in any unit, for balancing shards and for the progress bar.
  double cost = 1;
  /// A hash of the sources farther off, if the cell may need them. It is asked only for the reach
  /// that the cell turns out to have, so other changes do not remake it.
  std::function<uint64_t(Reach)> wider_fingerprint = nullptr;
};

/// Collects one cell's results, which are stored together when it ends.
class CellOutput {
 public:
  explicit CellOutput(const WorkingCopy& working_copy) : working_copy_(working_copy) {}

  void add_tile(Layer layer, const TileEntry& entry, ByteView bytes) {
    tiles.push_back(working_copy_.pack(layer, entry, bytes));
  }

  std::vector<PackedTile> tiles;
  /// The data that the cell passes up for making its parent tile.
  Bytes summary;
  /// Repairs and fills, by their key in the run's Summary.
  Counts counts;
  /// How far the cell looked.
  Reach reach = Reach::own;

 private:
  const WorkingCopy& working_copy_;
};

/// The cells of `shard`: neighbouring ones, of about equal cost, in the order to run them.
[[nodiscard]] std::vector<Cell> cells_of_shard(std::vector<Cell> cells, Shard shard);

/// Calls `fingerprint` for each cell, on several threads. It may read the sources under the cell,
/// so it comes after `cells_of_shard`.
void fingerprint_cells(std::vector<Cell>& cells, const RunOptions& run,
                       const std::function<void(Cell&)>& fingerprint);

/// Brings a working copy's cells up to date one by one, for a job that finds its cells as it goes.
/// One that knows them all beforehand calls `run_cells`. Safe to use from several threads.
class CellUpdate {
 public:
  explicit CellUpdate(WorkingCopy& working_copy);

  /// Says that the run wants this cell. True if the working copy has it as it would be made, so
  /// that it stays. Otherwise the caller must make it and `store` it.
  [[nodiscard]] bool keep(const Cell& cell);
  void store(const Cell& cell, CellOutput output);
  /// Removes the earlier cells that were neither kept nor stored again, and the parents that the
  /// wanted cells put out of date. Call it after the last `keep`.
  void remove_others();

 private:
  WorkingCopy& working_copy_;
  std::mutex mutex_;
  /// The cells of earlier runs that `remove_others` has yet to judge.
  std::map<TileKey, CellRecord> earlier_;
  /// The fingerprint of each cell that `keep` was asked about.
  std::map<TileKey, uint64_t> wanted_;
};

struct CellWork {
  /// The progress bar's label, as in "meshing".
  std::string stage;
  /// The most memory that one cell takes.
  uint64_t cell_memory = 0;
  /// Called from several threads.
  std::function<void(TileKey, CellOutput&)> make;
};

/// Updates the working copy to hold exactly `cells`, none of which may lie inside another. It makes
/// the missing or outdated cells and removes those no longer wanted, so the same call serves a
/// fresh run, a resumed run and an update. Counts "cells_made" and "cells_kept" in `summary`.
void run_cells(WorkingCopy& working_copy, const std::vector<Cell>& cells, const CellWork& work,
               const RunOptions& run, Summary& summary);

/// The summaries of a node's children by quadrant, absent where there is no cell below.
using ChildSummaries = std::array<std::optional<Bytes>, 4>;
using MakeParent = std::function<void(TileKey, const ChildSummaries&, CellOutput&)>;

/// Makes every ancestor of the working copy's cells, deepest first, where a cell below it has
/// changed. It reads no source, so `merge` can call it too.
void run_parents(WorkingCopy& working_copy, const MakeParent& make, const RunOptions& run,
                 uint64_t parent_memory = 0);

/// The sums of the counts of all the working copy's cells, whichever run made them.
[[nodiscard]] Counts total_counts(const WorkingCopy& working_copy);
/// Adds those sums to `summary`.
void add_cell_counts(const WorkingCopy& working_copy, Summary& summary);

}  // namespace talus
