#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/text.h"
#include "talus/core/summary.h"

namespace talus {
namespace {

template <class Items, class Convert>
std::string joined(const Items& items, std::string_view separator, Convert convert) {
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += convert(item);
  }
  return text;
}

std::string json_members(const Summary& summary);

struct AsJson {
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    return std::isfinite(value) ? fmt::format("{}", value) : "null";
  }
  std::string operator()(const std::string& value) const { return json_quoted(value); }
  std::string operator()(const Summary& row) const { return "{" + json_members(row) + "}"; }
  template <class T>
  std::string operator()(const std::vector<T>& values) const {
    return "[" + joined(values, ", ", *this) + "]";
  }
};

std::string json_members(const Summary& summary) {
  return joined(summary.facts(), ", ", [](const Summary::Fact& fact) {
    return json_quoted(fact.key) + ": " + std::visit(AsJson{}, fact.value);
  });
}

/// The unit that `key` ends in, with its underscore, or nothing.
std::string_view unit_suffix(std::string_view key) {
  for (const std::string_view suffix : {"_m", "_s", "_deg", "_bytes"}) {
    if (key.ends_with(suffix)) return suffix;
  }
  return {};
}

std::string label_of(std::string_view key) {
  std::string label(key.substr(0, key.size() - unit_suffix(key).size()));
  std::ranges::replace(label, '_', ' ');
  return label;
}

struct AsText {
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(int64_t value) const { return std::to_string(value); }
  std::string operator()(double value) const {
    return std::abs(value) < 1 ? fmt::format("{:.4g}", value)
                               : fmt::format("{}", std::round(value * 1e4) / 1e4);
  }
  /// Names come from users' files, and must not drive the terminal.
  std::string operator()(std::string value) const {
    std::ranges::replace_if(value, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
    return value;
  }
  std::string operator()(const Summary& row) const { return row.to_text(); }
  template <class T>
  std::string operator()(const std::vector<T>& values) const {
    return joined(values, ", ", *this);
  }
};

std::string value_text(const Summary::Fact& fact) {
  const std::string_view unit = unit_suffix(fact.key);
  const auto* whole = std::get_if<int64_t>(&fact.value);
  if (unit == "_bytes" && whole != nullptr) return size_in_words(*whole);
  const std::string text = std::visit(AsText{}, fact.value);
  return unit.empty() ? text : fmt::format("{} {}", text, unit.substr(1));
}

std::string table_text(std::span<const Summary> table) {
  std::vector<std::string> keys;
  for (const Summary& row : table) {
    for (const Summary::Fact& fact : row.facts()) {
      if (std::ranges::find(keys, fact.key) == keys.end()) keys.push_back(fact.key);
    }
  }
  std::vector<std::string> lines(table.size() + 1);
  for (const std::string& key : keys) {
    std::vector<std::string> cells{label_of(key)};
    for (const Summary& row : table) {
      const Summary::Value* value = row.find(key);
      cells.push_back(value != nullptr ? value_text({key, *value}) : "");
    }
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t i = 0; i < lines.size(); ++i) lines[i] += fmt::format("  {:{}}", cells[i], width);
  }
  return joined(lines, "", [](const std::string& line) {
    return line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  });
}

}  // namespace

std::string Summary::to_json() const {
  return fmt::format(R"({{{}{}"notes": {}, "warnings": {}}})", json_members(*this),
                     facts_.empty() ? "" : ", ", AsJson{}(notes_), AsJson{}(warnings_));
}

std::string Summary::to_text() const {
  size_t width = 0;
  for (const Fact& fact : facts_) width = std::max(width, label_of(fact.key).size());
  std::string text;
  for (const Fact& fact : facts_) {
    if (const auto* table = std::get_if<Table>(&fact.value)) {
      constexpr size_t most_rows = 40;
      const size_t shown = std::min(table->size(), most_rows);
      if (shown > 0) text += label_of(fact.key) + '\n' + table_text({table->data(), shown});
      if (shown < table->size()) {
        text += fmt::format("  and {} more; --json lists all\n", table->size() - shown);
      }
    } else {
      text += fmt::format("{:{}}  {}\n", label_of(fact.key), width, value_text(fact));
    }
  }
  return text;
}

}  // namespace talus
