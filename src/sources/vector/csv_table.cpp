#include "sources/vector/csv_table.h"

#include <algorithm>
#include <array>

#include "core/fail.h"
#include "core/feature.h"
#include "core/text.h"
#include "sources/vector/text_encoding.h"

namespace talus {
namespace {

constexpr int max_title_rows = 50;

std::string_view without_padding(std::string_view cell) {
  for (size_t before = 0; before != cell.size();) {
    before = cell.size();
    for (const std::string_view space : {" ", "\t", "\u00a0", "\u200b"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  return cell;
}

// "Easting (m)" becomes "easting", and "X_Coord" becomes "xcoord".
std::string column_key(std::string_view name) {
  std::string key = lower_case(name.substr(0, name.find_first_of("([")));
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key;
}

void replace_every(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

// Removes thousands marks, if each is followed by exactly three digits.
bool ungroup(std::string& text, char mark, char decimal_mark) {
  const size_t end = std::min(text.find(decimal_mark), text.size());
  for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
    if (at == 0 || at > end || std::min(text.find(mark, at + 1), end) != at + 4) return false;
  }
  std::erase(text, mark);
  return true;
}

}  // namespace

CsvTable::CsvTable(std::string_view bytes, std::string name)
    : name_(std::move(name)), text_(decode_text_file(bytes)) {
  if (text_.ends_with('\x1a')) text_.pop_back();
  if (!find_header()) {
    fail(
        "{}: no header names a position. Name two columns x and y, lon and lat, or easting and "
        "northing, or one column WKT.",
        name_);
  }
  body_offset_ = offset_;
  body_line_ = line_;
  find_decimal_mark();
}

bool CsvTable::find_header() {
  Row row;
  for (const char separator : {',', ';', '\t', '|'}) {
    separator_ = separator;
    rewind();
    for (int i = 0; i <= max_title_rows && split_row(row); ++i) {
      if (!find_position(row.cells)) continue;
      columns_ = std::move(row.cells);
      while (columns_.back().empty()) columns_.pop_back();
      return true;
    }
  }
  return false;
}

bool CsvTable::find_position(const std::vector<std::string>& names) {
  const auto column = [&](std::string_view key) -> std::optional<size_t> {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) {
      return column_key(name) == key && name.find_first_of(",;\t|") == std::string::npos;
    });
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
  };
  for (const char* key : {"wkt", "geometry", "geom", "thegeom"}) {
    wkt_column_ = column(key);
    if (wkt_column_) return true;
  }
  using Pair = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Pair, 10> pairs{{{"x", "y"},
                                        {"lon", "lat"},
                                        {"lng", "lat"},
                                        {"long", "lat"},
                                        {"longitude", "latitude"},
                                        {"easting", "northing"},
                                        {"east", "north"},
                                        {"xcoord", "ycoord"},
                                        {"pointx", "pointy"},
                                        {"e", "n"}}};
  return std::ranges::any_of(pairs, [&](const Pair& pair) {
    if (!column(pair.first) || !column(pair.second)) return false;
    x_column_ = column(pair.first);
    y_column_ = column(pair.second);
    in_degrees_ = pair.second.starts_with("lat");
    return true;
  });
}

// The first position that reads one way only decides. If none does, the separator is the hint.
void CsvTable::find_decimal_mark() {
  bool hint = separator_ == ';';
  bool has_marks = false;
  for (Row row; x_column_ && y_column_ && next(row);) {
    for (const size_t column : {*x_column_, *y_column_}) {
      const std::string& cell = row.cells[column];
      decimal_comma_ = false;
      const bool with_point = number(cell).has_value();
      decimal_comma_ = true;
      const bool with_comma = number(cell).has_value();
      if (with_point != with_comma) {
        decimal_comma_ = with_comma;
        return rewind();
      }
      if (with_point && !has_marks && cell.find_first_of(".,") != std::string::npos) {
        // Three decimals are far likelier in a position than a thousands mark and none.
        has_marks = true;
        hint = cell.find(',') != std::string::npos;
      }
    }
  }
  decimal_comma_ = hint;
  rewind();
}

std::optional<double> CsvTable::number(std::string_view cell) const {
  std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
  for (const char* space : {"\u00a0", "\u202f", "\u2009", "'", "\u2019"}) {
    replace_every(text, space, " ");
  }
  replace_every(text, "\u2212", "-");
  const char decimal_mark = decimal_comma_ ? ',' : '.';
  if (!ungroup(text, ' ', decimal_mark) ||
      !ungroup(text, decimal_comma_ ? '.' : ',', decimal_mark)) {
    return std::nullopt;
  }
  std::ranges::replace(text, ',', '.');
  return attribute_number(text);
}

void CsvTable::rewind() {
  offset_ = body_offset_;
  line_ = body_line_;
  open_quote_ = false;
}

bool CsvTable::next(Row& row) {
  while (split_row(row)) {
    if (open_quote_) fail("{}:{}: a quote is opened and never closed.", name_, row.line);
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    const bool comment =
        !row.cells.empty() && row.cells[0].starts_with("# ") && row.cells.size() != columns_.size();
    if (row.cells.empty() || comment || row.cells == columns_) continue;
    if (row.cells.size() > columns_.size()) {
      fail("{}:{}: the row has {} cells, but the header has {}. Put quotes around any with a '{}'.",
           name_, row.line, row.cells.size(), columns_.size(), separator_);
    }
    row.cells.resize(columns_.size());
    return true;
  }
  return false;
}

bool CsvTable::split_row(Row& row) {
  if (offset_ >= text_.size()) return false;
  row.line = line_++;
  row.cells.clear();
  do {
    row.cells.push_back(read_cell());
  } while (offset_ < text_.size() && text_[offset_++] == separator_);
  if (text_[offset_ - 1] == '\r' && text_[offset_] == '\n') ++offset_;
  return true;
}

std::string CsvTable::read_cell() {
  std::string cell;
  while (text_[offset_] == ' ') ++offset_;
  if (text_[offset_] == '"') {
    open_quote_ = true;
    for (++offset_; offset_ < text_.size(); ++offset_) {
      if (text_[offset_] == '"' && text_[++offset_] != '"') {
        open_quote_ = false;
        break;
      }
      if (text_[offset_] == '\n') ++line_;
      cell += text_[offset_];
    }
  }
  const std::array stops{separator_, '\r', '\n', '\0'};
  const size_t end = std::min(text_.find_first_of(stops.data(), offset_), text_.size());
  cell.append(text_, offset_, end - offset_);
  offset_ = end;
  return std::string(without_padding(cell));
}

}  // namespace talus
