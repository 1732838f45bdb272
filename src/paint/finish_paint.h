#pragma once

#include <string>
#include <vector>

#include "archive/working_copy.h"
#include "paint/rules.h"
#include "schedule/cells.h"
#include "talus/formats/paint_tiles.h"

/// What follows the painting of cells, in one run or in the merge of shards.
namespace talus::painting {

enum class RuleTally : uint8_t { paint_matched, scatter_placed, instances_of_kind };

/// The name that cells store the tally of one rule or kind under.
[[nodiscard]] std::string rule_counter(RuleTally tally, size_t number);

/// Makes the levels above the cells.
void join_painted_cells(WorkingCopy& working_copy, const RunOptions& run);
/// Does that, and reports on the layers and on rules that did nothing.
void finish_paint(WorkingCopy& working_copy, const Rules& rules, const RunOptions& run,
                  Summary& summary);

/// Adds to a shard's description what its merge needs: which `ground` it was painted on, and where
/// the rules are written.
void describe_shard(WorkingCopy& shard, const Rules& rules, const TerrainTable& ground);

/// Does `finish_paint` for a working copy that has the cells of every shard. Throws an Error unless
/// it also has the ground that they were painted on.
void finish_merged_paint(WorkingCopy& joined, const RunOptions& run, Summary& summary);

}  // namespace talus::painting
