#pragma once

#include <functional>
#include <map>
#include <string>

#include "cook/globe/counters.h"
#include "cook/globe/node_summary.h"
#include "cook/globe/water.h"
#include "sources/stack/ground_samples.h"
#include "talus/core/run_options.h"

namespace talus::globe {

/// What all the cells of one cook share.
struct CellInputs {
  const SourceStack& stack;
  const GroundSamples& ground;
  const Water& water;
  const RunOptions& run;
};

using TileSink = std::function<void(const CookedTile&)>;

/// Whether a tile can be a cell: small enough to read in one go, and to follow ground that runs out
/// from data nearby.
[[nodiscard]] bool fits_in_cell(const GroundSamples& ground, TileKey key);

/// Text that changes whenever any input of `cook_cell` changes, for a cell of this reach.
[[nodiscard]] std::string cell_sources(const CellInputs& inputs, TileKey cell, Reach reach);

struct CookedCell {
  NodeSummary summary;
  Reach reach = Reach::own;
};

/// Reads the ground under `cell` and makes its tile and all below it.
/// Throws an Error if the bound cannot be held.
[[nodiscard]] CookedCell cook_cell(const CellInputs& inputs, TileKey cell, const TileSink& store,
                                   Counts& counts);

}  // namespace talus::globe
