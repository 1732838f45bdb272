#include "core/option_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

template <class T>
bool parse_all(std::string_view text, T& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

double parse_number(const std::string& text, bool whole) {
  if (int number = 0; whole && parse_all(text, number)) return number;
  if (double number = 0; !whole && parse_all(text, number)) return number;
  throw Error(std::string("expected a ") + (whole ? "whole " : "") + "number, found \"" + text +
              "\"");
}

/// As in "512M".
double parse_bytes(const std::string& text) {
  const std::string lower = lower_case(text);
  const size_t digits = lower.find_first_not_of("0123456789.");
  const std::string unit = digits == std::string::npos ? "" : lower.substr(digits);
  const size_t power = unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  if (digits == 0 || digits > 9 || power == std::string::npos ||
      (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
    throw Error("expected a size such as 512M or 4G, found \"" + text + "\"");
  }
  return parse_number(lower.substr(0, digits), false) *
         static_cast<double>(uint64_t{1024} << (10 * power));
}

std::vector<double> parse_parts(const Option& option, const std::string& text) {
  if (option.type == OptionType::bytes) return {parse_bytes(text)};
  if (option.parts == 1) return {parse_number(text, option.whole)};
  std::vector<double> numbers = parse_numbers(lower_case(text), option.parts, option.separator);
  const auto is_no_int = [](double number) {
    return number != std::floor(number) || std::abs(number) > 1e9;
  };
  if (option.whole && std::ranges::any_of(numbers, is_no_int))
    throw Error("expected whole numbers, as in " + option.hint + ", found \"" + text + "\"");
  return numbers;
}

std::vector<std::string> between_commas(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream list(text);
  for (std::string item; std::getline(list >> std::ws, item, ',');) {
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

std::map<std::string, double> parse_named_numbers(const Option& option, const std::string& text) {
  std::map<std::string, double> numbers;
  for (const std::string& item : between_commas(text)) {
    const size_t equals = item.rfind('=');
    if (equals == std::string::npos)
      throw Error("expected a list such as " + option.hint + ", found \"" + text + "\"");
    numbers[item.substr(0, equals)] = parse_number(item.substr(equals + 1), false);
  }
  return numbers;
}

}  // namespace

OptionValue parse_value(const Option& option, const std::vector<std::string>& texts) {
  const std::string& text = texts.back();
  switch (option.type) {
    case OptionType::flag:
      if (text != "true" && text != "false") fail("expected true or false, found \"{}\"", text);
      return text == "true";
    case OptionType::numbers:
    case OptionType::bytes: {
      OptionValue numbers = parse_parts(option, text);
      // Sizes and shards out of range may not even fit their fields.
      const bool check_now = option.type == OptionType::bytes || (option.whole && option.parts > 1);
      if (const std::string fault = option.fault_in(numbers); check_now && !fault.empty())
        throw Error(fault);
      return numbers;
    }
    case OptionType::choice:
      if (std::ranges::count(option.words, text) == 0)
        throw Error("expected one of " + option.hint + ", found \"" + text + "\"");
      return text;
    case OptionType::list:
    case OptionType::pairs:
      return texts;
    case OptionType::names:
      return between_commas(text == "none" ? "" : text);
    case OptionType::numbers_by_name:
      return parse_named_numbers(option, text);
    default:
      return text;
  }
}

std::vector<double> parse_numbers(const std::string& text, size_t count, char separator) {
  std::vector<double> numbers;
  bool valid = true;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    start = std::min(text.find_first_not_of(' ', start), end);
    valid = valid && parse_all(text.substr(start, end - start), numbers.emplace_back()) &&
            std::isfinite(numbers.back());
    start = end + 1;
  }
  if (!valid || numbers.size() != count) {
    throw Error("expected " + std::to_string(count) + " numbers with \"" + separator +
                "\" between them, found \"" + text + "\"");
  }
  return numbers;
}

std::vector<std::string> settings_for(const Option& option) {
  const OptionValue value = option.get();
  std::vector<std::string> texts{option.text_of(value)};
  if (option.type == OptionType::list) texts = std::get<std::vector<std::string>>(value);
  if (const auto* names = std::get_if<std::vector<std::string>>(&value);
      names != nullptr && option.type == OptionType::names)
    texts = {names->empty() ? "none" : fmt::format("{}", fmt::join(*names, ","))};
  if (option.names_file())
    texts = {std::filesystem::absolute(std::get<std::string>(value)).lexically_normal().string()};
  for (std::string& text : texts) text.insert(0, option.name + '=');
  return texts;
}

std::optional<std::string> value_among(std::span<const std::string> settings,
                                       std::string_view name) {
  std::optional<std::string> value;
  for (const std::string& setting : settings) {
    if (key_of_setting(setting) == name) value = setting.substr(name.size() + 1);
  }
  return value;
}

std::string without_folder(const std::string& setting) {
  const std::string key(key_of_setting(setting));
  const std::filesystem::path value = setting.substr(std::min(key.size() + 1, setting.size()));
  return value.is_absolute() ? key + '=' + value.filename().string() : setting;
}

}  // namespace talus
