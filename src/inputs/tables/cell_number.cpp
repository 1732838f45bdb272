#include "inputs/tables/cell_number.h"

#include <fast_float/fast_float.h>

#include <array>
#include <cmath>
#include <string>

namespace talus {
namespace {

std::optional<double> plain_number(std::string_view text, char decimal_mark) {
  double value = 0;
  const char* end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto result = fast_float::from_chars_advanced(text.data(), end, value, options);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool take_group_mark(std::string_view& text, char decimal_mark) {
  // No-break, narrow no-break and thin spaces, and the typographic apostrophe.
  constexpr std::array marks{" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
  for (const char* mark : marks) {
    if (take_prefix(text, mark)) return true;
  }
  return take_prefix(text, decimal_mark == '.' ? "," : ".");
}

size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

}  // namespace

std::optional<double> cell_number(std::string_view text, char decimal_mark) {
  if (const auto value = plain_number(text, decimal_mark)) return value;

  std::string plain;
  if (take_prefix(text, "-") || take_prefix(text, "\u2212")) {
    plain = "-";
  } else if (take_prefix(text, "+") && text.starts_with('-')) {
    return std::nullopt;
  }
  const size_t first = leading_digits(text);
  const bool may_group = first >= 1 && first <= 3 && text[0] != '0';
  plain += text.substr(0, first);
  text.remove_prefix(first);
  while (may_group && take_group_mark(text, decimal_mark)) {
    if (leading_digits(text) != 3) return std::nullopt;
    plain += text.substr(0, 3);
    text.remove_prefix(3);
  }
  plain += text;
  return plain_number(plain, decimal_mark);
}

}  // namespace talus
