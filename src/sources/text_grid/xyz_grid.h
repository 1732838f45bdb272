#pragma once

#include <cstdint>

#include "sources/text_grid/grid_dataset.h"
#include "sources/text_grid/point_table.h"
#include "talus/core/summary.h"
#include "talus/sources/source_options.h"

/// Tables of x, y and z whose points lie on a regular grid, in any order and with any gaps.
namespace talus {

/// What the rows in a file's head look like.
enum class PointPattern : uint8_t {
  /// So many lie on a grid that it is no accident.
  clear_grid,
  /// A few lie on one, or many nearly do, or a row has a fault.
  possible_grid,
  /// They are scattered, or all of them lie in one line.
  no_grid,
  /// The same, but they are so few that they may be an offset or control points.
  few_points,
};

[[nodiscard]] PointPattern pattern_of(const TextHead& head, const PointTable& table);

/// Whether the points of the whole file make no grid. Throws an Error for a fault in it.
[[nodiscard]] bool are_scattered(const GridSource& file, const TextHead& head,
                                 const PointTable& table);

/// Parses the whole file, unless the cache has its heights. Throws an Error if it is no grid.
[[nodiscard]] TextGrid open_xyz_grid(const GridSource& file, const TextHead& head,
                                     const PointTable& table, const SourceOptions& options,
                                     Summary& summary);

}  // namespace talus
