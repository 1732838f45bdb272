#include "schedule/cells.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/hash.h"
#include "core/progress.h"
#include "formats/layer_kinds.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

/// The place of a tile's south-west corner along a Z-order curve, which keeps neighbours together.
uint64_t curve_position(TileKey key) {
  uint64_t position = 0;
  for (int bit = 0; bit <= key.level; ++bit) {
    const uint64_t quadrant = ((key.x >> bit) & 1) | (((key.y >> bit) & 1) << 1);
    position |= quadrant << (2 * (bit + TileKey::max_level - key.level));
  }
  return position;
}

using Fingerprints = std::map<TileKey, uint64_t>;

Fingerprints fingerprints_of(const std::vector<CellRecord>& records, bool parents) {
  Fingerprints fingerprints;
  for (const CellRecord& record : records) {
    if (record.is_parent == parents) fingerprints.emplace(record.key, record.fingerprint);
  }
  return fingerprints;
}

bool holds(const Fingerprints& held, TileKey key, uint64_t fingerprint) {
  const auto found = held.find(key);
  return found != held.end() && found->second == fingerprint;
}

/// Every ancestor of `nodes`, with a hash of its children's fingerprints.
Fingerprints ancestors_of(Fingerprints nodes) {
  Fingerprints ancestors;
  // Deeper keys sort last, so a node's fingerprint is complete before it is visited.
  for (auto node = nodes.end(); node != nodes.begin() && (--node)->first.level > 0;) {
    const TileKey parent = node->first.parent();
    uint64_t& fingerprint = nodes[parent];
    fingerprint = hash_number(node->second, hash_number(node->first.packed(), fingerprint));
    ancestors[parent] = fingerprint;
  }
  return ancestors;
}

/// A stored fingerprint holds the cell's reach in these bits.
constexpr uint64_t reach_bits = 3;

/// The method version is mixed in, so that a newer version remakes the cell.
uint64_t stored_fingerprint(const WorkingCopy& working_copy, const Cell& cell, Reach reach) {
  uint64_t hash = hash_number(method_version_of_job(working_copy.job()), cell.fingerprint);
  if (reach != Reach::own && cell.wider_fingerprint)
    hash = hash_number(cell.wider_fingerprint(reach), hash);
  return (hash & ~reach_bits) | static_cast<uint64_t>(reach);
}

}  // namespace

std::vector<Cell> cells_of_shard(std::vector<Cell> cells, Shard shard) {
  std::ranges::sort(cells, {}, [](const Cell& cell) { return curve_position(cell.key); });
  double total = 0;
  for (const Cell& cell : cells) total += cell.cost;
  std::vector<Cell> share;
  double before = 0;
  for (const Cell& cell : cells) {
    const double middle = total > 0 ? (before + cell.cost / 2) / total : 0;
    if (std::min(static_cast<int>(middle * shard.count) + 1, shard.count) == shard.index) {
      share.push_back(cell);
    }
    before += cell.cost;
  }
  // Cells run from the north, row by row, as rasters are stored. A raster stored in strips is then
  // unpacked only once.
  std::ranges::sort(share, {}, [](const Cell& cell) {
    const int shift = TileKey::max_level - cell.key.level;
    return std::pair(-((cell.key.y + 1) << shift), cell.key.x << shift);
  });
  return share;
}

void fingerprint_cells(std::vector<Cell>& cells, const RunOptions& run,
                       const std::function<void(Cell&)>& fingerprint) {
  parallel_for(cells.size(), run, [&](size_t i) { fingerprint(cells[i]); });
}

CellUpdate::CellUpdate(WorkingCopy& working_copy) : working_copy_(working_copy) {
  for (CellRecord& record : working_copy.cells()) earlier_[record.key] = std::move(record);
}

bool CellUpdate::keep(const Cell& cell) {
  std::unique_lock lock(mutex_);
  const auto found = earlier_.find(cell.key);
  const bool is_held = found != earlier_.end() && !found->second.is_parent;
  const uint64_t held = is_held ? found->second.fingerprint : 0;
  // A wider fingerprint may have to read the sources.
  lock.unlock();
  const uint64_t wanted =
      stored_fingerprint(working_copy_, cell, static_cast<Reach>(held & reach_bits));
  lock.lock();
  wanted_[cell.key] = wanted;
  return is_held && held == wanted;
}

void CellUpdate::store(const Cell& cell, CellOutput output) {
  working_copy_.put_cell({cell.key, stored_fingerprint(working_copy_, cell, output.reach), false,
                          std::move(output.counts)},
                         output.summary, output.tiles);
  const std::scoped_lock lock(mutex_);
  earlier_.erase(cell.key);
}

void CellUpdate::remove_others() {
  const std::scoped_lock lock(mutex_);
  const Fingerprints parents = ancestors_of(wanted_);
  for (const auto& [key, record] : std::exchange(earlier_, {})) {
    if (!holds(record.is_parent ? parents : wanted_, key, record.fingerprint))
      working_copy_.remove_cell(key);
  }
}

void run_cells(WorkingCopy& working_copy, const std::vector<Cell>& cells, const CellWork& work,
               const RunOptions& run, Summary& summary) {
  CellUpdate update(working_copy);
  std::vector<uint8_t> kept(cells.size());
  parallel_for(cells.size(), run, [&](size_t i) { kept[i] = update.keep(cells[i]) ? 1 : 0; });
  std::vector<Cell> pending;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (kept[i] == 0) pending.push_back(cells[i]);
  }
  // Everything out of date goes first, so that no old cell still owns a tile of a new one.
  update.remove_others();

  double cost = 0;
  for (const Cell& cell : pending) cost += cell.cost;
  Progress progress(run, work.stage, cost);
  const auto make = [&](size_t i) {
    const Cell& cell = pending[i];
    CellOutput output(working_copy);
    work.make(cell.key, output);
    update.store(cell, std::move(output));
    progress.advance(cell.cost);
  };
  parallel_for(pending.size(), run, make, work.cell_memory);
  summary.set("cells_made", pending.size());
  summary.count("cells_kept", static_cast<int64_t>(cells.size() - pending.size()));
}

void run_parents(WorkingCopy& working_copy, const MakeParent& make, const RunOptions& run,
                 uint64_t parent_memory) {
  const std::vector<CellRecord> records = working_copy.cells();
  const Fingerprints cells = fingerprints_of(records, false);
  const Fingerprints held = fingerprints_of(records, true);
  const Fingerprints wanted = ancestors_of(cells);
  for (const auto& [key, fingerprint] : held) {
    if (!holds(wanted, key, fingerprint)) working_copy.remove_cell(key);
  }

  std::map<int, std::vector<TileKey>, std::greater<>> pending_by_level;
  double count = 0;
  for (const auto& [key, fingerprint] : wanted) {
    if (holds(held, key, fingerprint)) continue;
    pending_by_level[key.level].push_back(key);
    ++count;
  }
  Progress progress(run, "coarse levels", count);
  const auto make_parent = [&](TileKey key) {
    ChildSummaries children;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const TileKey child = key.child(quadrant);
      if (cells.contains(child) || wanted.contains(child))
        children[quadrant] = working_copy.summary(child);
    }
    CellOutput output(working_copy);
    make(key, children, output);
    working_copy.put_cell({key, wanted.at(key), true, std::move(output.counts)}, output.summary,
                          output.tiles);
    progress.advance();
  };
  for (const auto& level : pending_by_level) {
    const std::vector<TileKey>& keys = level.second;
    parallel_for(keys.size(), run, [&](size_t i) { make_parent(keys[i]); }, parent_memory);
  }
}

Counts total_counts(const WorkingCopy& working_copy) {
  Counts totals;
  for (const CellRecord& record : working_copy.cells()) {
    for (const auto& [key, count] : record.counts) totals[key] += count;
  }
  return totals;
}

void add_cell_counts(const WorkingCopy& working_copy, Summary& summary) {
  for (const auto& [key, count] : total_counts(working_copy)) summary.count(key, count);
}

}  // namespace talus
