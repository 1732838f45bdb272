#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace talus {

/// A table of places as a spreadsheet saves it: in any common encoding and line ending, with
/// commas, semicolons, tabs or bars, title rows above the header, and decimal points or commas.
class CsvTable {
 public:
  struct Row {
    int64_t line = 0;
    /// One for each column.
    std::vector<std::string> cells;
  };

  /// The header is the first row that names a position: x and y, lon and lat, easting and
  /// northing, or a WKT column. Throws an Error that starts with `name` if none does.
  CsvTable(std::string_view bytes, std::string name);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  /// Either the first two or the third are set.
  [[nodiscard]] std::optional<size_t> x_column() const { return x_column_; }
  [[nodiscard]] std::optional<size_t> y_column() const { return y_column_; }
  [[nodiscard]] std::optional<size_t> wkt_column() const { return wkt_column_; }
  /// Whether the position's columns are named as longitude and latitude.
  [[nodiscard]] bool in_degrees() const { return in_degrees_; }

  /// Reads the next row that is not blank. False at the end. Throws an Error with the line number
  /// for a row with too many cells or an open quote.
  [[nodiscard]] bool next(Row& row);
  void rewind();

  /// The cell as a number, with the decimal mark that the table's positions use.
  [[nodiscard]] std::optional<double> number(std::string_view cell) const;

 private:
  [[nodiscard]] bool find_header();
  [[nodiscard]] bool find_position(const std::vector<std::string>& names);
  void find_decimal_mark();
  [[nodiscard]] bool split_row(Row& row);
  [[nodiscard]] std::string read_cell();

  std::string name_;
  std::string text_;
  char separator_ = ',';
  bool decimal_comma_ = false;
  std::vector<std::string> columns_;
  std::optional<size_t> x_column_;
  std::optional<size_t> y_column_;
  std::optional<size_t> wkt_column_;
  bool in_degrees_ = false;
  size_t body_offset_ = 0;
  int64_t body_line_ = 1;
  size_t offset_ = 0;
  int64_t line_ = 1;
  bool open_quote_ = false;
};

}  // namespace talus
