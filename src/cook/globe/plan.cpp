#include "cook/globe/plan.h"

#include <algorithm>

#include "cook/globe/level_settings.h"
#include "core/progress.h"
#include "core/rounding.h"
#include "formats/gzip.h"

namespace talus::globe {
namespace {

void add_cells(const CellInputs& inputs, TileKey key, std::vector<Cell>& cells) {
  if (!fits_in_cell(inputs.ground, key)) {
    check_cancelled(inputs.run);
    for (int quadrant = 0; quadrant < 4; ++quadrant) add_cells(inputs, key.child(quadrant), cells);
    return;
  }
  // Filling a cell costs about as much as meshing this many pixels.
  constexpr double cost_of_fill = 50'000;
  const Coverage coverage = inputs.ground.coverage(tile_box(root(), key));
  cells.push_back(
      {.key = key, .cost = coverage.pixels + (coverage.finest_pixel > 0 ? cost_of_fill : 1)});
}

}  // namespace

std::vector<Cell> plan_cells(const CellInputs& inputs) {
  std::vector<Cell> cells;
  for (const int x : {0, 1}) add_cells(inputs, {0, x, 0}, cells);
  return cells;
}

void estimate_cook(const CellInputs& inputs, const std::vector<Cell>& cells, bool compressed,
                   Summary& summary) {
  double total_cost = 0;
  int deepest = 0;
  for (const Cell& cell : cells) {
    total_cost += cell.cost;
    deepest = std::max(deepest, cell.key.level);
  }

  // Trials are spread evenly over the cost, and each stands for its share of it.
  constexpr int trials = 6;
  Progress progress(inputs.run, "estimating", trials);
  double tiles = static_cast<double>(cells.size()) * 4 / 3;
  double bytes = 0;
  double cost_passed = 0;
  int trials_done = 0;
  for (const Cell& cell : cells) {
    cost_passed += cell.cost;
    const int due = nearest_int(cost_passed / total_cost * trials) - trials_done;
    if (due == 0) continue;
    const double weight = due * total_cost / trials / cell.cost;
    const auto count = [&](const CookedTile& tile) {
      if (tile.entry.key != cell.key) tiles += weight;
      bytes +=
          weight * static_cast<double>(compressed ? gzip(tile.bytes).size() : tile.bytes.size());
      deepest = std::max(deepest, tile.entry.key.level);
    };
    Counts ignored;
    if (const NodeSummary top = cook_cell(inputs, cell.key, count, ignored).summary; top.held_back)
      count(*top.held_back);
    trials_done += due;
    progress.advance(due);
  }
  summary.set("cells", cells.size());
  summary.set("estimated_deepest_level", deepest);
  summary.set("estimated_tiles", static_cast<int64_t>(tiles));
  summary.set("estimated_size_bytes", static_cast<int64_t>(bytes));
}

}  // namespace talus::globe
