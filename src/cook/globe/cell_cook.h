#pragma once

#include <functional>
#include <map>
#include <string>

#include "cook/globe/counters.h"
#include "cook/globe/node_summary.h"
#include "cook/globe/water.h"
#include "sources/raster/raster_stack.h"
#include "talus/core/run_options.h"

namespace talus::globe {

/// What all the cells of one cook share.
struct CellInputs {
  const RasterStack& stack;
  const Water& water;
  double max_error;
  /// The sources, for messages.
  std::string name;
  const RunOptions& run;
};

using TileSink = std::function<void(const CookedTile&)>;

/// Whether a tile of `level` over `box`, or a border along it, is small enough to read in one go.
[[nodiscard]] bool fits_in_cell(const RasterStack& stack, int level, const Box2& box);

/// Text that changes whenever any input of `cook_cell` changes.
[[nodiscard]] std::string cell_sources(const CellInputs& inputs, TileKey cell, Fill fill);

struct CookedCell {
  NodeSummary summary;
  /// Whether any of the ground that the cell read had voids.
  bool filled = false;
};

/// Reads the ground under `cell` and makes its tile and all below it.
/// Throws an Error if the bound cannot be held.
[[nodiscard]] CookedCell cook_cell(const CellInputs& inputs, TileKey cell, const TileSink& store,
                                   Counts& counts);

}  // namespace talus::globe
