#pragma once

#include <array>
#include <functional>
#include <glm/vec2.hpp>
#include <optional>
#include <string>

#include "inputs/tables/csv_reader.h"
#include "sources/text_grid/text_file.h"

namespace talus {

/// How a table of points is written.
struct PointTable {
  CsvLayout layout;
  /// Those of x, y and the height.
  std::array<size_t, 3> columns{0, 1, 2};
  /// What its header says: that x and y are degrees, that heights are depths, and their unit.
  bool is_in_degrees = false;
  bool has_depths = false;
  std::string unit;
  /// Whether it has a header, and that does not say that a column is heights.
  bool has_unnamed_values = false;
};

/// Nothing if the file does not start as a table with three columns of numbers. Throws an Error if
/// its header leaves open which column has the heights.
[[nodiscard]] std::optional<PointTable> find_point_table(const TextHead& head,
                                                         const std::string& path);

/// Calls `take` for each row, with NaN for a void. Throws an Error with the line of a bad row.
void read_points(std::istream& input, const GridSource& file, const PointTable& table,
                 const std::function<void(glm::dvec2 position, float height)>& take);

}  // namespace talus
