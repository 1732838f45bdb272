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
  bool has_header = false;
  /// The unit in the name of x.
  std::string plan_unit;
  /// Whether it starts its rows with the numbers or names of the points.
  bool is_numbered = false;
  /// Whether its header, its name or --columns says which column is east.
  bool is_order_known = false;
  glm::dvec2 first_place{0};
};

/// Nothing if the file does not start as a table with three columns of numbers. Throws an Error if
/// its header leaves open which column has the heights.
[[nodiscard]] std::optional<PointTable> find_point_table(const TextHead& head,
                                                         const GridSource& file);

/// Calls `take` for each row, with NaN for a void, and returns how many rows it skipped for an
/// empty height. Throws an Error with the line of a bad row.
int64_t read_points(std::istream& input, const GridSource& file, const PointTable& table,
                    const std::function<void(glm::dvec2 position, double height)>& take);

}  // namespace talus
