#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sources/raster/dataset_pool.h"
#include "sources/text_grid/point_table.h"
#include "talus/core/summary.h"
#include "talus/sources/source_options.h"

/// Grids of heights that are stored as text: tables of x, y and z, Esri's and GRASS's ASCII grids,
/// and Japan's JPGIS DEMs. talus parses them, and reads the result as it does any raster of GDAL's.
namespace talus {

enum class TextContent : uint8_t {
  heights,
  /// A table on a grid, whose header does not call its values heights.
  unnamed_values,
  /// Many points that are meant as ground, but lie on no grid.
  scattered_points,
  other,
};

/// What a file that was found in a folder holds, judged by its start. Nothing if it is of another
/// format, which may be ground too.
[[nodiscard]] std::optional<TextContent> text_content(const std::string& path);

struct HeadedTable {
  TextHead head;
  PointTable table;
};

/// Nothing if the file is no table of points. Throws an Error as `find_point_table` does.
[[nodiscard]] std::optional<HeadedTable> point_table_at(const GridSource& file);

/// Whether the extension is a table's.
[[nodiscard]] bool has_table_name(const std::string& path);

/// Null if the file is of another format. Throws an Error that names the file and the cause, and so
/// may the datasets when they are read.
[[nodiscard]] DatasetMaker text_grid_at(const std::string& path, const SourceOptions& options,
                                        Summary& summary);

}  // namespace talus
