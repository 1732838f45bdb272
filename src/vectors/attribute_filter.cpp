#include "vectors/attribute_filter.h"

#include <algorithm>
#include <array>
#include <compare>

#include "core/fail.h"
#include "core/text.h"

namespace talus {

struct AttributeFilter::Node {
  enum class Kind : uint8_t { any_of, all_of, negation, truthy, is_null, in, like, less, greater };

  Kind kind = Kind::truthy;
  std::string field;
  std::vector<AttributeValue> values;
  std::vector<Node> children;
  bool or_equal = false;
};

namespace {

using FilterNode = AttributeFilter::Node;
using FilterKind = FilterNode::Kind;

constexpr int max_filter_nesting = 64;

bool is_filter_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == ':' || c == '.' || c == '-' || c == '+' || static_cast<unsigned char>(c) >= 0x80;
}

FilterNode negated(FilterNode node) { return {FilterKind::negation, {}, {}, {std::move(node)}}; }

class FilterParser {
 public:
  FilterParser(std::string_view text, std::vector<std::string>& fields)
      : text_(text), fields_(fields) {}

  FilterNode parse() {
    FilterNode root = any_of(0);
    if (!rest().empty()) expected("AND, OR or the end");
    return root;
  }

 private:
  FilterNode any_of(int depth) {
    if (depth > max_filter_nesting) {
      fail("the filter nests more than {} deep", max_filter_nesting);
    }
    FilterNode node{FilterKind::any_of};
    do {
      FilterNode& all = node.children.emplace_back(FilterNode{FilterKind::all_of});
      do {
        all.children.push_back(factor(depth));
      } while (take_word("and"));
    } while (take_word("or"));
    return node;
  }

  FilterNode factor(int depth) {
    bool negate = false;
    while (take_word("not")) negate = !negate;
    FilterNode node;
    if (take("(")) {
      node = any_of(depth + 1);
      if (!take(")")) expected("a closing bracket");
    } else {
      node = condition(field());
    }
    return negate ? negated(std::move(node)) : node;
  }

  FilterNode condition(const std::string& name) {
    const auto compare = [&](FilterKind kind, bool or_equal = false) {
      return FilterNode{kind, name, {value()}, {}, or_equal};
    };
    if (take("==") || take("=")) return compare(FilterKind::in);
    if (take("!=") || take("<>")) return negated(compare(FilterKind::in));
    if (take("<")) return compare(FilterKind::less, take("="));
    if (take(">")) return compare(FilterKind::greater, take("="));
    const bool is = take_word("is");
    const bool negate = take_word("not");
    FilterNode node{FilterKind::truthy, name};
    if (is) {
      if (!take_word("null")) expected("NULL");
      node.kind = FilterKind::is_null;
    } else if (take_word("in")) {
      node = {FilterKind::in, name, value_list()};
    } else if (take_word("like") || take_word("ilike")) {
      node = {FilterKind::like, name, {lower_case(attribute_text(value()))}};
    } else if (take_word("between")) {
      node = {FilterKind::all_of, {}, {}, {compare(FilterKind::greater, true)}};
      if (!take_word("and")) expected("AND");
      node.children.push_back(compare(FilterKind::less, true));
    } else if (negate) {
      expected("IN, LIKE or BETWEEN");
    }
    return negate ? negated(std::move(node)) : node;
  }

  std::string field() {
    std::string name;
    if (rest().starts_with('"')) {
      name = quoted();
    } else {
      name = word();
      if (name.empty()) expected("a field name");
      at_ += name.size();
    }
    if (std::ranges::find(fields_, name) == fields_.end()) fields_.push_back(name);
    return name;
  }

  std::vector<AttributeValue> value_list() {
    std::vector<AttributeValue> values;
    if (!take("(")) expected("a list in brackets");
    do {
      values.push_back(value());
    } while (take(","));
    if (!take(")")) expected("a comma or a closing bracket");
    return values;
  }

  AttributeValue value() {
    if (rest().starts_with('\'') || rest().starts_with('"')) return quoted();
    if (take_word("true")) return true;
    if (take_word("false")) return false;
    const std::string text(word());
    const std::optional<double> number = attribute_number(text);
    if (!number) expected("a number, or text in single quotes");
    at_ += text.size();
    // Ids past 2^53 must compare exactly.
    constexpr size_t most_digits = 18;
    if (text.size() <= most_digits && text.find_first_of(".eE") == std::string::npos) {
      return int64_t{std::stoll(text)};
    }
    return *number;
  }

  // A doubled quote stands for itself.
  std::string quoted() {
    const char quote = text_[at_];
    std::string content;
    for (size_t i = at_ + 1; i < text_.size(); ++i) {
      if (text_[i] == quote && (++i == text_.size() || text_[i] != quote)) {
        at_ = i;
        return content;
      }
      content += text_[i];
    }
    expected("a quote that is closed");
  }

  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return text_.substr(at_);
  }
  std::string_view word() {
    const std::string_view text = rest();
    return text.substr(0, std::ranges::find_if_not(text, is_filter_word_byte) - text.begin());
  }
  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }
  bool take_word(std::string_view keyword) {
    if (lower_case(word()) != keyword) return false;
    at_ += keyword.size();
    return true;
  }
  [[noreturn]] void expected(std::string_view what) {
    const std::string found = rest().empty() ? "the end" : json_quoted(rest().substr(0, 24));
    fail("in the filter {}: expected {} at character {}, found {}", json_quoted(text_), what,
         at_ + 1, found);
  }

  std::string_view text_;
  std::vector<std::string>& fields_;
  size_t at_ = 0;
};

// Text meets text as text. Otherwise both are read as numbers, since tags are always text.
std::partial_ordering compare_attribute(const AttributeValue& value, const AttributeValue& given) {
  if (value.index() == given.index()) return value <=> given;
  if (const auto* flag = std::get_if<bool>(&given)) return is_truthy(value) <=> *flag;
  const std::optional<double> a = attribute_number(value);
  const std::optional<double> b = attribute_number(given);
  return a && b ? *a <=> *b : std::partial_ordering::unordered;
}

bool is_like(std::string_view text, std::string_view pattern) {
  const auto after_character = [&](size_t at) {
    do {
      ++at;
    } while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0) == 0x80);
    return at;
  };
  size_t t = 0;
  size_t p = 0;
  size_t retry_text = 0;
  size_t retry_pattern = std::string_view::npos;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '%') {
      retry_pattern = ++p;
      retry_text = t;
    } else if (p < pattern.size() && (pattern[p] == '_' || pattern[p] == text[t])) {
      t = pattern[p++] == '_' ? after_character(t) : t + 1;
    } else if (retry_pattern != std::string_view::npos) {
      p = retry_pattern;
      t = retry_text = after_character(retry_text);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', p) == std::string_view::npos;
}

bool filter_holds(const FilterNode& node, const Feature& feature) {
  const auto child_holds = [&](const FilterNode& child) { return filter_holds(child, feature); };
  if (node.kind == FilterKind::any_of) return std::ranges::any_of(node.children, child_holds);
  if (node.kind == FilterKind::all_of) return std::ranges::all_of(node.children, child_holds);
  if (node.kind == FilterKind::negation) return !child_holds(node.children[0]);

  const AttributeValue* value = feature.find(node.field);
  if (value == nullptr) return node.kind == FilterKind::is_null;
  switch (node.kind) {
    case FilterKind::truthy:
      return is_truthy(*value);
    case FilterKind::in:
      return std::ranges::any_of(node.values, [&](const AttributeValue& given) {
        return std::is_eq(compare_attribute(*value, given));
      });
    case FilterKind::like:
      return is_like(lower_case(attribute_text(*value)), std::get<std::string>(node.values[0]));
    case FilterKind::less:
    case FilterKind::greater: {
      const std::partial_ordering order = compare_attribute(*value, node.values[0]);
      if (std::is_eq(order)) return node.or_equal;
      return node.kind == FilterKind::less ? std::is_lt(order) : std::is_gt(order);
    }
    default:
      return false;
  }
}

}  // namespace

bool is_truthy(const AttributeValue& value) {
  // Geofabrik's shapefiles write T and F.
  constexpr auto false_words = std::to_array<std::string_view>({"", "no", "n", "false", "f", "0"});
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return attribute_number(value).value_or(0) != 0;
  return std::ranges::find(false_words, lower_case(*text)) == false_words.end();
}

AttributeFilter::AttributeFilter(std::string_view text) : text_(text) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
  root_ = std::make_shared<const Node>(FilterParser(text, fields_).parse());
}

bool AttributeFilter::matches(const Feature& feature) const {
  return root_ == nullptr || filter_holds(*root_, feature);
}

}  // namespace talus
