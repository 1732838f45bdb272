#pragma once

#include "bake/sampled_heights.h"
#include "formats/height_pyramid.h"
#include "schedule/cells.h"

/// A heightfield's tiles, made and stored cell by cell.
namespace talus {

/// What a cell passes to its parent. The parent also reads the cell's top tile from the working
/// copy.
struct HeightCellSummary {
  TileEntry entry;
  std::vector<int32_t> spans;
  SourceError error;
  /// Stored only where the ground was shaped.
  GroundMoves moves = {};

  [[nodiscard]] Bytes encode() const;
  [[nodiscard]] static HeightCellSummary decode(ByteView bytes);
};

/// Adds the tile `key` and all those beneath it to `output`, and returns the first.
HeightNode add_height_tiles(const HeightfieldLayout& layout, TileKey key,
                            const HeightWindow& window, CellOutput& output);

/// Adds the tile above four cells, and its summary, to `output`.
void add_parent_height_tile(const WorkingCopy& working_copy, const HeightfieldLayout& layout,
                            TileKey key, const ChildSummaries& children, CellOutput& output);

/// The top tile of one of the working copy's cells.
[[nodiscard]] HeightNode read_height_node(const WorkingCopy& working_copy,
                                          const HeightfieldLayout& layout,
                                          const HeightCellSummary& cell);

}  // namespace talus
