#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace talus {

/// How a table is written, for a reader that has worked that out from the table's start.
struct CsvLayout {
  /// A space stands for any run of spaces and tabs.
  char separator = ',';
  char decimal_mark = '.';
  /// Titles and headers.
  int64_t lines_to_skip = 0;
};

/// Streams a table as spreadsheets save it: commas, semicolons, tabs or bars; any line ending;
/// quoted fields; decimal commas; and titles, comments or empty rows around the data. Its
/// `encoding` is as a TextDecoder takes it.
class CsvReader {
 public:
  /// Whether a row, given as `column_key`s, is the header.
  using HeaderTest = std::function<bool(std::span<const std::string> keys)>;

  /// The most bytes in one row.
  static constexpr size_t max_row_bytes = size_t{1} << 20;

  /// Reads up to the first row that passes `is_header`. If none of the first 100 does, throws an
  /// Error that names `name` and says that `wanted` (as in "x and y") were expected. `input` must
  /// outlive the reader.
  CsvReader(std::istream& input, std::string name, const HeaderTest& is_header,
            std::string_view wanted, const std::string& encoding = {});
  /// For a table of numbers whose `columns` are known by their order, so that a header is optional.
  /// Reads up to the first row with a number in it. A # in front of a row puts it aside.
  CsvReader(std::istream& input, std::string name, std::vector<std::string> columns,
            const std::string& encoding = {});
  /// The same for a table whose layout is known. Fields past its `columns` are dropped.
  CsvReader(std::istream& input, std::string name, std::vector<std::string> columns,
            const CsvLayout& layout, const std::string& encoding);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader();

  /// A heading in lower case, without outer spaces or a unit in brackets: "X (m)" gives "x".
  [[nodiscard]] static std::string column_key(std::string_view heading);

  /// The headings, which may hold bytes that did not decode.
  [[nodiscard]] const std::vector<std::string>& header() const;
  /// A heading that is to be used. Throws an Error if it did not decode.
  [[nodiscard]] const std::string& heading(size_t column) const;
  /// The `column_key`s of the file's own header, which may be absent from a table read by order.
  [[nodiscard]] const std::vector<std::string>& keys() const;
  /// The column whose key is `key`. Throws an Error if there are two.
  [[nodiscard]] std::optional<size_t> column(std::string_view key) const;
  [[nodiscard]] char separator() const;

  /// Moves to the next row that is not empty, a comment or the header again. False at the end.
  /// Throws an Error with the line if a quote is left open or the row has too many fields.
  [[nodiscard]] bool next();
  /// The row, unquoted, with as many fields as the header. It may hold bytes that did not decode.
  [[nodiscard]] const std::vector<std::string>& fields() const;
  /// A field that is to be used as text. Throws an Error with the line if it did not decode.
  [[nodiscard]] const std::string& text(size_t column) const;
  /// The line on which the row starts, from 1.
  [[nodiscard]] int64_t line() const;
  /// The row's finite number in `column`, or nothing for an empty field. Throws an Error with the
  /// file, line and text for anything else, and for a number that can be read in two ways.
  [[nodiscard]] std::optional<double> number(size_t column);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws an Error that names the file if it starts as a workbook or a zip file does.
void require_no_workbook(std::string_view start, const std::string& name);

/// Splits one row into unquoted fields, at a separator as CsvLayout has it. False if the row ends
/// inside quotes.
bool split_csv_row(std::string_view row, char separator, std::vector<std::string>& fields);

/// `text` as one field of a CSV file, quoted if it has to be.
[[nodiscard]] std::string csv_field(std::string_view text, char separator = ',');

}  // namespace talus
