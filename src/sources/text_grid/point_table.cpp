#include "sources/text_grid/point_table.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/tables/cell_number.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"
#include "sources/survey/survey_names.h"
#include "sources/text_grid/point_columns.h"

namespace talus {
namespace {

using Fields = std::vector<std::string>;

bool is_cell_number(const std::string& field) {
  return !field.ends_with(',') && (cell_number(field, '.') || cell_number(field, ','));
}

bool is_comment(std::string_view start) {
  return start.starts_with('#') || start.starts_with("//") || start.starts_with('%') ||
         start.starts_with('!');
}

/// Whether a row's first field makes it a comment, or a spreadsheet's row of sums.
bool is_put_aside(const std::string& first) {
  return (is_comment(first) && !is_void_word(first)) ||
         is_one_of(lower_case(first), "total total: totals sum summe gesamt mean average");
}

/// The first lines of a file, split in one way.
struct SplitLines {
  SplitLines(std::span<const std::string_view> lines, char at) : separator(at) {
    for (const std::string_view line : lines) {
      Fields& fields = rows.emplace_back();
      if (is_comment(without_outer_space(line))) continue;
      split_csv_row(line, separator, fields);
      numbers.resize(std::max(numbers.size(), fields.size()));
      for (size_t i = 0; i < fields.size(); ++i)
        numbers[i] += int{is_cell_number(fields[i]) || is_void_word(fields[i])};
    }
  }

  /// How many numbers there are in the third fullest column, and in the second.
  [[nodiscard]] std::pair<int, int> score() const {
    std::vector<int> sorted = numbers;
    sorted.resize(sorted.size() + 3);
    std::ranges::sort(sorted, std::greater());
    return {sorted[2], sorted[1]};
  }

  /// Those that are mostly numbers, and at least three if so many have any.
  [[nodiscard]] std::vector<size_t> number_columns() const {
    const int least = std::max(1, std::min(score().first, score().second / 2 + 1));
    std::vector<size_t> columns;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] >= least) columns.push_back(i);
    }
    return columns;
  }

  [[nodiscard]] size_t first_with_numbers(size_t a, size_t b) const {
    const auto has_both = [&](const Fields& row) {
      return row.size() > std::max(a, b) && is_cell_number(row[a]) && is_cell_number(row[b]);
    };
    return std::ranges::find_if(rows, has_both) - rows.begin();
  }

  /// The mark that most numbers can only be read with. If there is none, as in a table of numbers
  /// like 545,750, the mark that they have is a decimal one.
  [[nodiscard]] char decimal_mark(const std::array<size_t, 3>& columns, size_t first_row) const {
    int for_comma = 0;
    bool has_comma = false;
    for (const Fields& row : std::span(rows).subspan(first_row)) {
      for (const size_t column : columns) {
        if (column >= row.size() || !is_cell_number(row[column])) continue;
        for_comma += int{!cell_number(row[column], '.')} - int{!cell_number(row[column], ',')};
        has_comma = has_comma || row[column].find(',') != std::string::npos;
      }
    }
    return for_comma > 0 || (for_comma == 0 && has_comma) ? ',' : '.';
  }

  char separator;
  std::vector<Fields> rows;
  /// For each column.
  std::vector<int> numbers;
};

/// Where two split the numbers equally well, the earlier is right.
constexpr std::array point_separators{';', '\t', '|', ' ', ','};

/// A line's headings, if they name x and y.
struct PointHeader {
  PointHeader(std::string_view line, char separator) {
    line.remove_prefix(std::min(line.find_first_not_of("#/%! "), line.size()));
    Fields fields;
    split_csv_row(line, separator, fields);
    for (const std::string& field : fields) {
      const bool is_unit = field.starts_with('(') || field.starts_with('[');
      if (separator == ' ' && is_unit && !names.empty()) {
        names.back() += field;
      } else {
        names.push_back(field);
      }
    }
    std::ranges::transform(names, std::back_inserter(meanings), heading_of);
  }

  /// Of several, the one with the shortest name, since "z_min" is no "z". But "n" may be a count.
  [[nodiscard]] std::optional<size_t> column(Heading meaning) const {
    std::optional<size_t> best;
    const auto rank = [this](size_t i) {
      const std::string key = CsvReader::column_key(names[i]);
      const bool is_weak = is_one_of(key, "e n h level") || name_has_word(key, "el ht hgt") ||
                           heading_of(key) != meanings[i];
      return std::pair(is_weak, key.size());
    };
    for (size_t i = 0; i < names.size(); ++i) {
      if (meanings[i] == meaning && (!best || rank(i) < rank(*best))) best = i;
    }
    return best;
  }

  /// Between blanks, a name such as "Point ID" was split in two. False if the line is a sentence.
  bool join_names(size_t width) {
    if (names.size() > width && !column(Heading::height) && !column(Heading::depth)) return false;
    const auto drop_surplus = [&](const auto& is_spare) {
      for (auto i = std::ssize(names); i-- > 0 && names.size() > width;) {
        if (!is_spare(i)) continue;
        names.erase(names.begin() + i);
        meanings.erase(meanings.begin() + i);
      }
    };
    drop_surplus([this](size_t i) {
      return i > 0 && std::min(meanings[i - 1], meanings[i]) >= Heading::id;
    });
    drop_surplus([this](size_t i) { return meanings[i] == Heading::other; });
    drop_surplus([this](size_t i) { return meanings[i] == Heading::id; });
    return true;
  }

  [[nodiscard]] bool has_metres() const { return column(Heading::x) && column(Heading::y); }
  [[nodiscard]] std::optional<std::array<size_t, 2>> position() const {
    const auto x = column(has_metres() ? Heading::x : Heading::longitude);
    const auto y = column(has_metres() ? Heading::y : Heading::latitude);
    return x && y ? std::optional(std::array{*x, *y}) : std::nullopt;
  }

  [[nodiscard]] size_t height_column(std::vector<size_t> numbers, const GridSource& file) const {
    const std::string& path = file.path;
    for (size_t i = 0; i < names.size() && !file.height_field.empty(); ++i) {
      const std::string wanted = lower_case(file.height_field);
      if (lower_case(names[i]) == wanted || CsvReader::column_key(names[i]) == wanted) return i;
    }
    const Heading wanted = column(Heading::height)  ? Heading::height
                           : column(Heading::depth) ? Heading::depth
                                                    : Heading::other;
    std::erase_if(numbers, [&](size_t i) {
      return (i < meanings.size() ? meanings[i] : Heading::other) != wanted;
    });
    if (wanted != Heading::other) {
      // Nothing tells "canopy_height" from "ground_elevation".
      const size_t named = *column(wanted);
      const std::string key = CsvReader::column_key(names[named]);
      const bool is_one_word =
          key.find_first_of("_ ") == std::string::npos && heading_of(key) == wanted;
      if (numbers.size() < 2 || is_one_word || !unit_in_heading(names[named]).empty()) return named;
    } else if (numbers.size() == 1) {
      return numbers[0];
    }
    std::string listed;
    for (const size_t i : numbers) {
      if (i < names.size()) listed += ", " + quoted_excerpt(checked_text(names[i], path));
    }
    fail(
        "{}: its header does not say which column has the heights{}. Name that column z, or give "
        "--height-field.",
        path, listed.empty() ? "" : ", of" + listed.substr(1));
  }

  Fields names;
  std::vector<Heading> meanings;
  /// From 0.
  size_t line_index = 0;
};

/// Whether a column counts the rows. A grid's x does not repeat along a row either, but then its y
/// stays the same.
bool counts_rows(const TextHead& head, const SplitLines& split, size_t column, size_t next) {
  std::set<std::string> seen;
  std::set<std::string> beside;
  Fields fields;
  for (const std::string_view line : head.lines(std::numeric_limits<size_t>::max())) {
    split_csv_row(line, split.separator, fields);
    if (fields.size() <= next || !is_cell_number(fields[column]) || !is_cell_number(fields[next]))
      continue;
    if (!seen.insert(fields[column]).second) return false;
    beside.insert(fields[next]);
  }
  return beside.size() > 1;
}

bool is_whole_number(const std::string& field) {
  const std::optional<double> number = cell_number(field, '.');
  return number && *number == std::floor(*number);
}

/// Whether a column mostly counts up by one, as 7 and 8 or 1.001 and 1.002 do, while the next
/// moves.
bool counts_up(const SplitLines& split, size_t column, size_t next) {
  int rows = 0;
  int steps = 0;
  std::optional<double> last;
  std::string last_beside;
  for (const Fields& row : split.rows) {
    if (row.size() <= next || !is_cell_number(row[column]) || !is_cell_number(row[next])) continue;
    std::string digits = row[column];
    if (digits.find('.') <= 3 && !is_whole_number(digits)) std::erase(digits, '.');
    const std::optional<double> number = cell_number(digits, '.');
    ++rows;
    steps += int{last && number == *last + 1 && row[next] != last_beside};
    last = number;
    last_beside = row[next];
  }
  return 2 * steps > rows;
}

/// Whether the first of four or more columns of numbers has those of the points, in any order.
/// Surveyors do repeat a number, but no x is in whole metres beside a y that is not.
bool has_point_numbers(const TextHead& head, const SplitLines& split, size_t column, size_t next) {
  std::set<std::string> fractions;
  size_t rows = 0;
  std::set<std::string> seen;
  for (const Fields& row : split.rows) {
    if (row.size() <= next || !is_cell_number(row[column]) || !is_cell_number(row[next])) continue;
    if (!is_whole_number(row[column])) return false;
    ++rows;
    seen.insert(row[column]);
    if (!is_whole_number(row[next])) fractions.insert(row[next]);
  }
  return (2 * fractions.size() > rows && 4 * seen.size() > 3 * rows) ||
         counts_rows(head, split, column, next);
}

/// The last line above the numbers that names x and y, in columns that do hold numbers. A row of
/// units may lie between.
std::optional<PointHeader> header_above(std::span<const std::string_view> lines,
                                        const TextHead& head, const SplitLines& split) {
  const std::vector<size_t> numbers = split.number_columns();
  const size_t first = split.first_with_numbers(numbers[0], numbers[1]);
  std::string separators(point_separators.begin(), point_separators.end());
  separators.insert(0, 1, split.separator);
  for (size_t i = first; i-- > 0;) {
    for (const char separator : separators) {
      PointHeader header(lines[i], separator);
      header.line_index = i;
      const size_t width = std::max({split.rows[first].size(), numbers.back() + 1, size_t{3}});
      if (separator == ' ' && !header.join_names(width)) continue;
      // R leaves its column of row numbers without a heading.
      const std::optional<size_t> height = header.column(Heading::height);
      const auto holds_numbers = [&](size_t c) { return std::ranges::count(numbers, c) > 0; };
      if (header.position() && header.names.size() + 1 == width && numbers.size() > 3 &&
          (!height || holds_numbers(*height + 1)) && counts_rows(head, split, 0, 1)) {
        header.names.insert(header.names.begin(), "");
        header.meanings.insert(header.meanings.begin(), Heading::id);
      }
      const auto position = header.position();
      if (position && std::ranges::all_of(*position, holds_numbers)) return header;
    }
  }
  return std::nullopt;
}

bool starts_as_number(const std::string& field) {
  const size_t digit = field.find_first_of("0123456789");
  // The two bytes start a full-width digit.
  return (digit != std::string::npos && digit == field.find_first_not_of("+-.")) ||
         field.starts_with("\xef\xbc");
}

/// A title, a header that is repeated or a footer, as opposed to a point with a fault.
bool is_prose(const Fields& row, const PointTable& table) {
  const auto is_number = [&row](size_t column) { return is_cell_number(row[column]); };
  return !starts_as_number(row[0]) && std::ranges::count_if(table.columns, is_number) < 2;
}

PointTable table_by_header(const PointHeader& header, const std::vector<size_t>& numbers,
                           const GridSource& file) {
  const auto [x, y] = *header.position();
  const size_t z = header.height_column(numbers, file);
  const bool is_named = z < header.names.size();
  PointTable table{.columns = {x, y, z}, .is_in_degrees = !header.has_metres(), .has_header = true};
  table.has_depths = is_named && header.meanings[z] == Heading::depth;
  table.has_unnamed_values = !table.has_depths && !header.column(Heading::height);
  if (is_named) table.unit = unit_in_heading(header.names[z]);
  table.plan_unit = unit_in_heading(header.names[x]);
  // Surveyors in many countries call the northing x.
  table.is_order_known = compass_heading(header.names[x]) ||
                         lower_case(header.names[x]).find('x') == std::string::npos;
  table.is_numbered = header.meanings[0] == Heading::id;
  return table;
}

/// How many columns of numbers come before x and y, as a point's number and its code may.
size_t numbers_before_place(const TextHead& head, const SplitLines& split,
                            const std::vector<size_t>& numbers) {
  if (numbers.size() < 4) return 0;
  const bool is_counted = counts_up(split, numbers[0], numbers[1]);
  // Two coordinates of a map and a height are known by their sizes.
  for (size_t i = is_counted ? 1 : 0; i + 2 < numbers.size() && i < 3; ++i) {
    const size_t row = split.first_with_numbers(numbers[i + 1], numbers[i + 2]);
    if (row == split.rows.size()) continue;
    const auto size_in = [&](size_t column) {
      const std::string& field = split.rows[row][numbers[column]];
      return std::abs(cell_number(field, '.').value_or(cell_number(field, ',').value_or(0)));
    };
    if (size_in(i) > 1e5 && size_in(i + 1) > 1e5 && size_in(i + 2) < 3e4) return i;
  }
  return is_counted || has_point_numbers(head, split, numbers[0], numbers[1]) ? 1 : 0;
}

PointTable table_by_order(const TextHead& head, const SplitLines& split,
                          const std::vector<size_t>& numbers, const std::string& path) {
  PointTable table;
  std::copy_n(&numbers[numbers_before_place(head, split, numbers)], 3, table.columns.begin());
  table.is_numbered = table.columns[0] > 0;
  const std::optional<bool> is_north_first = north_first_by_name(path);
  table.is_order_known = is_north_first.has_value();
  if (is_north_first == true) std::swap(table.columns[0], table.columns[1]);
  return table;
}

}  // namespace

std::optional<PointTable> find_point_table(const TextHead& head, const GridSource& file) {
  constexpr size_t sampled_lines = 400;
  const std::vector<std::string_view> lines = head.lines(sampled_lines);
  std::optional<SplitLines> split;
  for (const char separator : point_separators) {
    SplitLines tried(lines, separator);
    if (!split || tried.score() > split->score()) split = std::move(tried);
  }
  std::vector<size_t> numbers = split->number_columns();
  if (numbers.size() < 2 || split->first_with_numbers(numbers[0], numbers[1]) == lines.size())
    return std::nullopt;

  PointTable table;
  std::optional<PointHeader> header;
  if (file.columns.empty()) header = header_above(lines, head, *split);
  if (!file.columns.empty()) {
    table = {.columns = columns_in_letters(file.columns, file.path), .is_order_known = true};
    if (std::ranges::max(table.columns) >= split->numbers.size() ||
        split->first_with_numbers(table.columns[0], table.columns[1]) == lines.size()) {
      fail("{}: it has no numbers where --columns {} puts them. --for gives one file its own.",
           file.path, file.columns);
    }
  } else if (header) {
    if (numbers.size() < 3 && header->names.size() < 3) return std::nullopt;
    table = table_by_header(*header, numbers, file);
  } else {
    // The heights may all be empty so far.
    if (numbers.size() == 2 && split->numbers.size() == 3 && !head.is_whole) numbers.push_back(2);
    // So many columns are the heights of a row, with nothing to place them.
    constexpr size_t most_columns = 16;
    if (numbers.size() < 3 || numbers.size() > most_columns) return std::nullopt;
    table = table_by_order(head, *split, numbers, file.path);
  }
  size_t first = header ? header->line_index + 1
                        : split->first_with_numbers(table.columns[0], table.columns[1]);
  // A first point with a fault is no title.
  const auto& rows = split->rows;
  while (!header && first > 0 && first < rows.size() &&
         rows[first - 1].size() == rows[first].size() && is_cell_number(rows[first - 1][0])) {
    --first;
  }
  if (!header && first > 0 && first < rows.size())
    table.has_unnamed_values = rows[first - 1].size() == rows[first].size();
  table.layout = {split->separator, split->decimal_mark(table.columns, first),
                  static_cast<int64_t>(first)};
  const size_t example = split->first_with_numbers(table.columns[0], table.columns[1]);
  for (int i = 0; i < 2 && example < rows.size(); ++i) {
    table.first_place[i] =
        cell_number(rows[example][table.columns[i]], table.layout.decimal_mark).value_or(0);
  }
  return table;
}

int64_t read_points(std::istream& input, const GridSource& file, const PointTable& table,
                    const std::function<void(glm::dvec2, double)>& take) {
  int64_t without_height = 0;
  const auto [x_column, y_column, z_column] = table.columns;
  Fields names(std::ranges::max(table.columns) + 1);
  names[x_column] = "x";
  names[y_column] = "y";
  names[z_column] = "the height";
  CsvReader rows(input, file.path, names, table.layout, file.encoding);
  const char mark = table.layout.decimal_mark;
  while (rows.next()) {
    const Fields& row = rows.fields();
    if (!starts_as_number(row[0]) && is_put_aside(row[0])) continue;
    std::optional<double> x = cell_number(row[x_column], mark);
    std::optional<double> y = cell_number(row[y_column], mark);
    std::optional<double> z = cell_number(row[z_column], mark);
    if (!x || !y || !z) {
      if (table.layout.separator == ' ' && !starts_as_number(row[0]) && row[z_column].empty() &&
          std::ranges::count_if(row, is_cell_number) >= 3) {
        fail(
            "{}:{}: the words before its numbers are fewer than in other rows. Put quotes round "
            "text that has spaces, or separate the columns with commas.",
            file.path, rows.line());
      }
      if (is_prose(row, table)) continue;
      x = rows.number(x_column);
      y = rows.number(y_column);
      if (!x || !y)
        fail("{}:{}: expected x, y and a height, but {} is missing.", file.path, rows.line(),
             x ? "y" : "x");
      // It may be a count of rows and columns, or the last line of a file that was cut there.
      without_height += int{row[z_column].empty()};
      if (row[z_column].empty()) continue;
      z = is_void_word(row[z_column]) ? std::nullopt : rows.number(z_column);
    }
    take({*x, *y}, z.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return without_height;
}

}  // namespace talus
