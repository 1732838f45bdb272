#include "inputs/tables/csv_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/tables/cell_number.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

/// The lines of a stream, as UTF-8.
class CsvLines {
 public:
  CsvLines(std::istream& input, std::string name, const std::string& encoding)
      : input_(input), name_(std::move(name)), decoder_(encoding) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int64_t number() const { return number_; }
  /// What has been read from the stream but not yet returned.
  [[nodiscard]] std::string_view ahead() const { return std::string_view(text_).substr(at_); }

  bool next(std::string& line) {
    size_t end = line_end();
    // One byte more than the line is needed to tell CR from CRLF.
    while (end + 1 >= text_.size() && end - at_ <= CsvReader::max_row_bytes && refill()) {
      end = line_end();
    }
    if (end - at_ > CsvReader::max_row_bytes) {
      fail("{}:{}: the line is longer than {}, so this is not a CSV table", name_, number_ + 1,
           size_in_words(CsvReader::max_row_bytes));
    }
    end = line_end();
    if (at_ >= text_.size()) return false;
    line = ahead().substr(0, end - at_);
    at_ = std::min(text_.size(), end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    ++number_;
    if (line.starts_with("\ufeff")) line.erase(0, 3);
    if (line.ends_with('\x1a')) line.pop_back();
    return true;
  }

 private:
  [[nodiscard]] size_t line_end() const {
    size_t end = at_;
    while (end < text_.size() && text_[end] != '\n' && text_[end] != '\r') ++end;
    return end;
  }

  bool refill() {
    std::string fresh(size_t{1} << 16, '\0');
    input_.read(fresh.data(), std::ssize(fresh));
    fresh.resize(input_.gcount());
    if (input_.bad()) fail("{}: cannot be read", name_);
    if (fresh.empty()) {
      decoder_.finish(text_);
      return false;
    }
    if (number_ == 0 && text_.empty()) require_no_workbook(fresh, name_);
    text_.erase(0, std::exchange(at_, 0));
    decoder_.append(fresh, text_);
    return true;
  }

  std::istream& input_;
  std::string name_;
  TextDecoder decoder_;
  std::string text_;
  size_t at_ = 0;
  int64_t number_ = 0;
};

constexpr std::array csv_separators{',', ';', '\t', '|'};

std::string_view without_padding(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  text = without_outer_space(text);
  while (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
  while (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  return text;
}

/// Whether a cell is one of a spreadsheet's error values, such as #N/A, #REF! or #NAME?.
bool is_sheet_error(std::string_view cell) {
  const bool in_capitals =
      cell.find_first_of("abcdefghijklmnopqrstuvwxyz ") == std::string_view::npos;
  return in_capitals && (cell == "#N/A" || cell.ends_with('!') || cell.ends_with('?'));
}

}  // namespace

void require_no_workbook(std::string_view start, const std::string& name) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xd0\xcf\x11\xe0"))
    fail("{}: this is a workbook or a zip file, not text. Save the sheet as CSV.", name);
}

bool split_csv_row(std::string_view row, char separator, std::vector<std::string>& fields) {
  const bool at_blanks = separator == ' ';
  const char other = at_blanks ? '\t' : separator;
  const char padding = at_blanks ? '\t' : ' ';
  if (at_blanks) row = without_outer_space(row);
  fields.clear();
  for (size_t at = 0; at <= row.size(); ++at) {
    std::string& field = fields.emplace_back();
    while (at < row.size() && (row[at] == ' ' || row[at] == padding)) ++at;
    if (at < row.size() && row[at] == '"') {
      for (++at;; ++at) {
        if (at >= row.size()) return false;
        if (row[at] == '"' && (++at == row.size() || row[at] != '"')) break;
        field += row[at];
      }
    }
    const size_t start = at;
    while (at < row.size() && row[at] != separator && row[at] != other) ++at;
    field += without_outer_space(row.substr(start, at - start));
  }
  return true;
}

struct CsvReader::State {
  CsvLines lines;
  char separator = ',';
  /// Zero until some number has shown which it is.
  char decimal_mark = 0;
  int64_t line = 0;
  std::vector<std::string> header;
  std::vector<std::string> keys;
  std::vector<std::string> fields;
  std::string row;
  bool is_read_by_order = false;
  bool drops_extra_fields = false;
  /// Whether `fields` holds a row that `next` has yet to give.
  bool has_waiting_row = false;

  bool try_header(const HeaderTest& is_header) {
    for (const char candidate : csv_separators) {
      if (!split_csv_row(row, candidate, header)) continue;
      while (!header.empty() && header.back().empty()) header.pop_back();
      keys.clear();
      for (const std::string& heading : header) keys.push_back(column_key(heading));
      separator = candidate;
      if (!keys.empty() && is_header(keys)) return true;
    }
    return false;
  }

  /// Splits the row at the separator that gives the most numbers, or else the most fields. Returns
  /// whether there is a number.
  bool split_at_best_separator() {
    const auto is_number = [](const std::string& field) {
      const std::string_view text = without_padding(field);
      return cell_number(text, '.') || cell_number(text, ',');
    };
    std::pair<ptrdiff_t, size_t> best;
    for (const char candidate : csv_separators) {
      split_csv_row(row, candidate, fields);
      const std::pair score(std::ranges::count_if(fields, is_number), fields.size());
      if (score > best) {
        best = score;
        separator = candidate;
      }
    }
    split_csv_row(row, separator, fields);
    return best.first > 0;
  }

  bool read_row() {
    if (std::exchange(has_waiting_row, false)) return true;
    if (!lines.next(row)) return false;
    line = lines.number();
    std::string more;
    while (!split_csv_row(row, separator, fields) && !row.starts_with('#')) {
      // Only a line with a quote can end the field.
      do {
        if (row.size() > max_row_bytes || !lines.next(more)) {
          fail("{}:{}: a quote opens here and is never closed", lines.name(), line);
        }
        row += '\n';
        row += more;
      } while (more.find('"') == std::string::npos);
    }
    return true;
  }

  [[nodiscard]] bool is_filler() const {
    const auto blank = [](const std::string& field) { return field.empty(); };
    // A row such as "#12,5,7" is data, except in a table of numbers, where it is a row put aside.
    // One that starts with a spreadsheet's #N/A or #REF! is data in both.
    const std::string_view first = without_outer_space(fields.front());
    const bool may_be_data = fields.size() > 1 && (!is_read_by_order || is_sheet_error(first));
    const std::string_view start = is_read_by_order ? first : std::string_view(row);
    const bool comment = start.starts_with("# ") || (start.starts_with('#') && !may_be_data);
    return comment || std::ranges::all_of(fields, blank);
  }

  /// Looks for a number that can be read in one way only: in this row, then in those ahead.
  void settle_decimal_mark() {
    std::vector<std::string> cells = fields;
    std::string_view rest = lines.ahead();
    while (true) {
      for (const std::string& cell : cells) {
        const bool point = cell_number(cell, '.').has_value();
        // Dates such as 1.10.2024 are neither.
        if (point == cell_number(cell, ',').has_value()) continue;
        decimal_mark = point ? '.' : ',';
        return;
      }
      const size_t end = rest.find_first_of("\r\n");
      if (end == std::string_view::npos) return;
      split_csv_row(rest.substr(0, end), separator, cells);
      rest.remove_prefix(end + 1);
    }
  }
};

CsvReader::CsvReader(std::istream& input, std::string name, const HeaderTest& is_header,
                     std::string_view wanted, const std::string& encoding)
    : state_(new State{CsvLines(input, std::move(name), encoding)}) {
  constexpr int most_title_rows = 100;
  State& state = *state_;
  std::string first;
  while (state.lines.number() < most_title_rows && state.lines.next(state.row)) {
    if (state.try_header(is_header)) return;
    if (first.empty()) first = without_outer_space(state.row);
  }
  checked_text(first, state.lines.name());
  fail("{}: expected a header row that names {}, but the table starts with {}", state.lines.name(),
       wanted, quoted_excerpt(first));
}

CsvReader::CsvReader(std::istream& input, std::string name, std::vector<std::string> columns,
                     const std::string& encoding)
    : state_(new State{CsvLines(input, std::move(name), encoding)}) {
  State& state = *state_;
  state.header = std::move(columns);
  state.is_read_by_order = true;
  while (state.lines.next(state.row)) {
    const bool has_number = state.split_at_best_separator();
    if (state.is_filler()) continue;
    if (has_number) {
      state.line = state.lines.number();
      state.has_waiting_row = true;
      return;
    }
    state.keys.clear();
    for (const std::string& heading : state.fields) {
      if (!heading.empty()) state.keys.push_back(column_key(heading));
    }
  }
}

CsvReader::CsvReader(std::istream& input, std::string name, std::vector<std::string> columns,
                     const CsvLayout& layout, const std::string& encoding)
    : state_(new State{CsvLines(input, std::move(name), encoding), layout.separator,
                       layout.decimal_mark}) {
  State& state = *state_;
  state.header = std::move(columns);
  state.is_read_by_order = true;
  state.drops_extra_fields = true;
  while (state.lines.number() < layout.lines_to_skip && state.lines.next(state.row)) {
  }
}

CsvReader::~CsvReader() = default;

std::string CsvReader::column_key(std::string_view heading) {
  if (heading.starts_with('#')) heading.remove_prefix(1);
  return lower_case(without_padding(heading.substr(0, heading.find_first_of("(["))));
}

const std::vector<std::string>& CsvReader::header() const { return state_->header; }
const std::vector<std::string>& CsvReader::keys() const { return state_->keys; }
char CsvReader::separator() const { return state_->separator; }
const std::vector<std::string>& CsvReader::fields() const { return state_->fields; }
int64_t CsvReader::line() const { return state_->line; }

const std::string& CsvReader::heading(size_t column) const {
  const std::string& heading = state_->header.at(column);
  if (!is_text(heading)) checked_text(heading, state_->lines.name());
  return heading;
}

const std::string& CsvReader::text(size_t column) const {
  const std::string& field = state_->fields.at(column);
  if (!is_text(field)) checked_text(field, fmt::format("{}:{}", state_->lines.name(), line()));
  return field;
}

std::optional<size_t> CsvReader::column(std::string_view key) const {
  const std::vector<std::string>& keys = state_->keys;
  const auto found = std::ranges::find(keys, key);
  if (found == keys.end()) return std::nullopt;
  if (std::ranges::count(keys, key) > 1) {
    fail("{}: two columns are named \"{}\". Rename one of them.", state_->lines.name(), key);
  }
  return found - keys.begin();
}

bool CsvReader::next() {
  State& state = *state_;
  const size_t width = state.header.size();
  while (state.read_row()) {
    if (state.is_filler()) continue;
    while (state.fields.size() > width && state.fields.back().empty()) state.fields.pop_back();
    if (state.fields.size() > width && !state.drops_extra_fields) {
      fail(
          "{}:{}: the row has {} fields, but the {} has {}. Put quotes around text and "
          "numbers that hold a '{}'.",
          state.lines.name(), state.line, state.fields.size(),
          state.is_read_by_order ? "table" : "header", width, state.separator);
    }
    state.fields.resize(width);
    if (state.fields != state.header) return true;
  }
  return false;
}

std::optional<double> CsvReader::number(size_t column) {
  State& state = *state_;
  const std::string_view text = without_padding(state.fields.at(column));
  if (text.empty()) return std::nullopt;
  const std::optional<double> point = cell_number(text, '.');
  const bool has_comma = text.find(',') != std::string_view::npos;
  // Between commas, a lone point is a decimal point: nobody groups digits with it there.
  if (point && !has_comma && state.separator == ',' && state.decimal_mark != ',') return point;

  const std::optional<double> comma = cell_number(text, ',');
  if (!point && !comma) {
    checked_text(text, fmt::format("{}:{}", state.lines.name(), state.line));
    fail("{}:{}: expected a number for {}, found {}", state.lines.name(), state.line,
         state.header[column], quoted_excerpt(text));
  }
  if (!point || !comma) {
    if (state.decimal_mark == 0) state.decimal_mark = point ? '.' : ',';
    return point ? point : comma;
  }
  if (*point == *comma) return point;
  if (state.decimal_mark == 0) state.settle_decimal_mark();
  if (state.decimal_mark == 0) {
    fail(
        "{}:{}: {} could be {} or {}, and no other number shows which. Write it with more or "
        "fewer decimals, or without grouping.",
        state.lines.name(), state.line, quoted_excerpt(text), *point, *comma);
  }
  return state.decimal_mark == '.' ? point : comma;
}

std::string csv_field(std::string_view text, char separator) {
  const auto is_special = [separator](char byte) {
    return byte == separator || byte == '"' || byte == '\n' || byte == '\r';
  };
  if (std::ranges::none_of(text, is_special) && without_outer_space(text) == text) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char byte : text) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

}  // namespace talus
